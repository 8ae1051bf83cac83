"""A quoted name reads back as itself, in every dialect."""

import pytest
import sqlglot

from headwater.model.names import DIALECTS, GENERIC, quote


@pytest.mark.parametrize("dialect", sorted(DIALECTS.keys() - {GENERIC}))
@pytest.mark.parametrize("name", ["a b", 'a"b', "a`b", "a\\", "x` from t; --", "select"])
def test_a_quoted_name_is_one_token_that_holds_it(dialect, name):
    tokens = sqlglot.tokenize(f"{quote(name, dialect)} x", read=dialect)
    assert [token.text for token in tokens] == [name, "x"]
