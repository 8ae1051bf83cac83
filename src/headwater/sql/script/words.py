"""Sets of words that several parts of the script reader look for."""

from headwater.sql.script.span import word_set

CHANGES = word_set("INSERT UPDATE DELETE MERGE")
TEMPORARY = word_set("TEMP TEMPORARY VOLATILE")
COMPOUND_OPERATORS = word_set("+ - * / % & | ^")
"""Those that can stand before the `=` of an assignment."""
OVERRIDING = ("OVERRIDING SYSTEM VALUE", "OVERRIDING USER VALUE")
