"""One person is one owner, however their tools spell them."""

import pytest

from headwater.model.owners import distinct, parts_of


@pytest.mark.parametrize(
    ("owner", "parts"),
    [
        ("Finance <fin@example.com>", ("Finance", "fin@example.com")),
        ("<fin@example.com>", ("fin@example.com",)),
        (" Finance ", ("Finance",)),
    ],
)
def test_an_owner_has_a_name_an_address_or_both(owner, parts):
    assert parts_of(owner) == parts


def test_a_bare_address_gives_way_to_the_one_with_a_name():
    owners = ["FIN@example.com", "growth", "Finance <fin@example.com>", "growth"]
    assert distinct(owners) == ["Finance <fin@example.com>", "growth"]
