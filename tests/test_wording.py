import pytest

from reporter import wording


@pytest.mark.parametrize(
    ("noun", "one"),
    [
        ("orders", "an order"),
        ("boxes", "a box"),
        ("users", "a user"),
        ("units", "a unit"),
        ("uploads", "an upload"),
        ("hours", "an hour"),
        ("SKUs", "an SKU"),
        ("URLs", "a URL"),
        ("policies", "a policy"),
        ("movies", "a movie"),
        ("buses", "a bus"),
        ("houses", "a house"),
        ("addresses", "an address"),
        ("batches", "a batch"),
        ("diagnoses", "a diagnosis"),
        ("series", "a series"),
        ("people", "a person"),
        ("old women", "an old woman"),
        ("specimens", "a specimen"),
        ("bills of lading", "a bill of lading"),
        ("staff", "a staff"),
    ],
)
def test_one_row_has_its_noun_and_article(noun, one):
    said = wording.with_noun("A row is a row, but not “a row”.", noun)
    assert said == f"A{one[1:]} is {one}, but not “a row”."


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0.9999999, ">99.999%"),
        (1e-8, "<0.001%"),
        (1 - 1e-16, "100%"),
        (0.9996, "99.96%"),
        (0.0004, "0.04%"),
        (0.05, "5%"),
        (0.081, "8.1%"),
        (0, "0%"),
        (15.1, "1,510%"),
    ],
)
def test_a_share_near_an_end_is_not_that_end(share, text):
    assert wording.percent(share) == text


@pytest.mark.parametrize(("value", "text"), [(145_817_991, "146,000,000"), (1541.2, "1,541")])
def test_a_figure_reads_alike_with_and_without_its_unit(value, text):
    assert (wording.number(value), wording.money(value, "$", 3)) == (text, f"${text}")


def test_close_figures_get_the_digits_that_part_them():
    assert wording.numbers_apart(100_120, 100_360) == ("100,100", "100,400")


def test_a_few_short_names_are_all_given():
    assert wording.quote_all(list("abcd"), 3) == "“a”, “b”, “c” and “d”"
    assert wording.quote_all(list("abcdefg"), 3) == "“a”, “b” and 5 more"
    assert wording.quote_all([letter * 60 for letter in "abcd"], 3).endswith("and 2 more")
