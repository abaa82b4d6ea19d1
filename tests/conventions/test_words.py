import pytest

from lassocert.problem.conventions import LIBRARIES, Convention, every_convention


def test_every_convention_reads_back_from_its_words():
    conventions = every_convention()
    assert len(set(conventions)) == 4 * 2 * 2 * 2 * 2 * 3 * 2
    assert [Convention.parse(str(convention)) for convention in conventions] == conventions


@pytest.mark.parametrize("text", [None, "", "rss/2n", "sklearn", " RSS/2n , "])
def test_the_canonical_convention_is_false(text):
    assert not Convention.parse(text)


def test_a_library_stands_for_its_words_and_takes_more():
    assert str(Convention.parse("standardize, glmnet")) == "standardize,centred-sd,scaled-y,rescaled-factors"
    assert all(set(Convention.parse(name)) == set(words) for name, words in LIBRARIES.items())


def test_the_description_is_one_phrase():
    assert Convention.parse("rss/2").description == "lam divided by n"
    assert (
        Convention.parse("standardize,rss/n").description == "lam halved and the columns always standardised"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("glmnett", "no convention 'glmnett'.*glmnet.*rss/2"),
        ("rss,rss/n", "both rss/n and rss"),
        ("mlpack,rss/2n", "both rss/2n and rss/2"),
        ("glmnet,spark", "both scaled-y and scaled-centred-y"),
        (["rss"], "is text"),
    ],
)
def test_bad_words_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        Convention.parse(text)
