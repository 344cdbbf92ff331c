from decimal import Decimal

import pytest

from frontdesk.flows.engine.language import open_language

YES = {
    "es": [
        "sí",
        "si",
        "Sí, por favor",
        "¡Sí!",
        "si por favor",
        "vale",
        "de acuerdo, gracias",
        "Sí, resérvalo",
    ],
    "de": ["ja", "Ja, bitte", "ja gerne", "Einverstanden!", "Ja, buchen", "in Ordnung, danke"],
}
NO_YES = {
    "es": [
        *(
            "sí, pero solo si es gratis",
            "si es correcto",
            "si me parece bien",
            "¿sí?",
            "¿sí",
            "sí...",
            "sí, no",
        ),
        *("sí, si es correcto", "está bien, gracias", "gracias", "sí, cancélala", "ja"),
    ],
    "de": [
        "ja, aber nur wenn es kostenlos ist",
        "ja?",
        "jein",
        "danke",
        "bitte nicht",
        "ja, stornieren",
        "sí",
    ],
}


@pytest.mark.parametrize("code", YES)
def test_a_yes_is_a_closed_grammar(code):
    consent = open_language(code).consent
    english = ["yes", "yes please", "sure", "go ahead", "book it"]
    said = [*YES[code], *NO_YES[code], *english]
    assert [text for text in said if consent.plain_yes(text, ["book"]) is not None] == YES[code]


@pytest.mark.parametrize(
    ("code", "text", "aside", "is_no"),
    [
        ("es", "No, gracias", None, True),
        ("es", "¡No!", None, True),
        ("es", "¿no?", None, False),
        ("es", "no, adelante", None, False),
        ("es", "¡Hola!", "greet", False),
        ("es", "¿Puede repetir?", "repeat", False),
        ("es", "esto es absurdo y quiero hablar con una persona", "person", False),
        ("es", "no quiero hablar con una persona", None, False),
        ("de", "Nein danke", None, True),
        ("de", "nicht stornieren", None, False),
        ("de", "Ich möchte mit einem Mitarbeiter sprechen", "person", False),
        ("de", "Danke, tschüß", "goodbye", False),
        ("de", "start over", None, False),
    ],
)
def test_a_no_and_the_asides(code, text, aside, is_no):
    language = open_language(code)
    assert (language.aside(text), language.is_refusal(text)) == (aside, is_no)


def test_a_verb_brings_the_name_of_the_act_that_it_means():
    assert open_language("es").verbs_in("Cancélalo, por favor") == {"cancelalo", "cancel"}
    assert open_language("en").verbs_in("please skip it") == {"skip"}
    assert open_language("de").verbs_in("nein danke") == set()


@pytest.mark.parametrize(
    ("code", "text", "values"),
    [
        ("de", "bis 1.200 oder 699,50 €", "1200 699.50"),
        ("de", "siebenhundertfünfundzwanzig, zweitausend", "725 2000"),
        ("de", "Achtung, Zweifel", ""),
        ("es", "entre 1.200,50 y 3000.", "1200.50 3000"),
        ("es", "mil doscientos treinta y cinco", "1235"),
        ("es", "dos coma cinco", "2.5"),
        ("en", "1,200 or 1.200, not $699.50", "1200 1.2 699.5"),
        ("en", "between one hundred and two hundred and fifty", "100 250"),
        ("en", "1.5k, a grand, two and a half, twenty-one", "1500 1000 2.5 21"),
        ("en", "3-9 and -50", "3 9 -50"),
    ],
)
def test_numbers_are_read_in_the_languages_notation(code, text, values):
    assert open_language(code).numbers_in(text) == set(map(Decimal, values.split()))
