import pytest
from hypothesis import given
from hypothesis import strategies as st

import entails
from entails.language.detect import READABLE, guess
from entails.language.local_numbers import with_english_numbers
from entails.language.sentences import sentences
from entails.language.writing import size_in_words

SENTENCES = {
    "de": "Die Werkstatt bleibt im August geschlossen.",
    "fr": "L'atelier reste fermé pendant tout le mois d'août.",
    "es": "El taller permanece cerrado durante todo agosto.",
    "it": "L'officina resta chiusa per tutto il mese di agosto.",
    "pt": "A oficina fica fechada durante o mês de agosto.",
    "nl": "De werkplaats blijft in augustus gesloten.",
    "tr": "Atölye ağustos ayı boyunca kapalı kalacak.",
    "sw": "Karakana itafungwa kwa mwezi wote wa nane kwa sababu ya likizo.",
    "ru": "Мастерская закрыта весь август.",
    "ar": "تبقى الورشة مغلقة طوال شهر أغسطس.",
    "hi": "कार्यशाला अगस्त में बंद रहती है।",
    "zh": "车间八月份不开门。",
    "ja": "工房は八月中は休みです。",
    "ko": "작업장은 8월에 문을 닫습니다.",
    "th": "โรงซ่อมปิดตลอดเดือนสิงหาคม",
}


@pytest.mark.parametrize("code", SENTENCES)
def test_classic_names_the_language_of_the_answer_or_the_source(classic, code):
    english, foreign = "The workshop is closed in August.", SENTENCES[code]
    for pair in ((english, foreign), (foreign, english), (english, f"{english}\n{foreign}")):
        with pytest.raises(entails.InputError, match=rf"\({code}\).*English only.*multilingual"):
            classic.judge(*pair)


@pytest.mark.parametrize(
    "text",
    [
        "OK",
        "No.",
        "42",
        "Otto von Bismarck",
        "Société Générale de Belgique SA",
        "José María de la Cruz met François Müller in São Paulo.",
        "Bahnhofstraße 12, 8001 Zürich",
        "Take apixaban, 5 mg, at bedtime.",
        "Spaghetti alla carbonara",
        "sudo apt install nginx",
        "Run `kubectl rollout undo deploy/api` now.",
        "for (int idx = 0; idx < len; idx++) { buf[idx] = ptr->val; }",
        '{"sku": "GR-40", "qty": 3, "addr": "Rua da Prata", "msg_id": null}',
        "Tokyo (東京都)",
        "ΔΔCt = 2",
        "α = 0.05, β = 0.2",
        "The capital is Moscow (Москва).",
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit.",
        "| driver | team |\n|---|---|\n| jean de pourtales | equipe de france sport oreca |",
        "SHIPPING IS FREE FOR ALL MEMBERS",
    ],
)
def test_names_code_and_numbers_stay_english(classic, text):
    assert classic.judge(text, text).language == "en"


def test_a_bare_reply_is_in_the_language_of_its_question(classic):
    with pytest.raises(entails.InputError, match="question is in German"):
        classic.check("Nein.", ["It is shut on Sunday."], question="Habt ihr sonntags geöffnet?")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("ᏣᎳᎩ ᎦᏬᏂᎯᏍᏗ ᎠᏆᏚᎵ", "Cherokee"),
        ("བོད་སྐད་ཡག་པོ་རེད།", "Tibetan"),
        ("Il-ħanut jibqa' magħluq matul ix-xahar kollu ta' Awwissu minħabba l-vaganzi.", "Maltese"),
    ],
)
def test_a_language_outside_every_model_is_an_error(small, text, name):
    with pytest.raises(entails.InputError, match=f"{name}.*no model"):
        small.judge(text, text)


@pytest.mark.parametrize(
    "parts",
    [
        ["Am 3. Mai kam Dr. Roth mit ca. 20 Gästen bzw. Freunden.", "Das war im 19. Jahrhundert."],
        ["В 2020 г. завод получил 5 млн. руб. прибыли.", "Это много."],
        ["هل المتجر مفتوح؟", "نعم، حتى المساء."],
        ["दुकान खुली है।", "वह शाम को बंद होती है।"],
        ["یہ ٹھیک ہے۔", "وہ غلط ہے۔"],
        ["他说：“好的。”", "价格是3.5元！", "iPhone很贵。"],
        ["Il a dit : « Nous fermons demain. »", "Personne ne le croit."],
    ],
)
def test_sentence_ends(parts):
    text = ("" if "。" in parts[0] else " ").join(parts)
    assert [text[start:end] for start, end in sentences(text)] == parts


@pytest.mark.parametrize("text", ["今天天气很好我们去公园" * 200, "โรงซ่อมปิดตลอดเดือน" * 200])
def test_text_with_no_spaces_or_stops_comes_whole_in_pieces(text):
    pieces = [text[start:end] for start, end in sentences(text)]
    assert "".join(pieces) == text
    assert max(map(size_in_words, pieces)) <= 100


@pytest.mark.parametrize(
    ("code", "written", "english"),
    [
        ("de", "1.234,50 €", "1234.5 €"),
        ("de", "0,125 l", "0.125 l"),
        ("de", "3,5 Millionen", "3500000"),
        ("de", "am 3. Mai 2024 um 14.30 Uhr", "am 3 May 2024 um 14:30"),
        ("de", "vierzehn Tage", "14 day"),
        ("de", "ein Server, 192.168.1.1", "ein Server, 192.168.1.1"),
        ("fr", "1 300,5 €, le 1er mars à 19 h 30", "1300.5 €, le 1 March à 19:30"),
        ("pt", "1.340 ninhos, 300 mil", "1340 ninhos, 300000"),
        ("tr", "%30", "30 percent"),
        ("ru", "2,5 млн, 3 часа", "2500000, 3 hour"),
        ("ar", "١٢٬٠٠٠ ريال، ٣٫٥ مليون", "12000 ريال، 3500000"),
        ("hi", "₹1,23,456, २.५ लाख", "₹123456, 250000"),
        ("zh", "三万五千，3.5万，1亿2000万", "35000，35000，120000000"),
        ("zh", "2024年5月3日，下午3点半，一般", "3 May 2024，15:30，一般"),
        ("ko", "3만 5천 원", "35000 원"),
    ],
)
def test_local_numbers(code, written, english):
    assert with_english_numbers(written, code).text == english


def test_every_language_has_its_numbers():
    for code in READABLE:
        assert "1234567" in with_english_numbers("1.234.567 1234567", code).text


PIECES = [
    *"0123456789.,:'% \n万千十两〇點時月日年٣٫٬।。؟İſ²½",
    "Mai",
    "Mio.",
    "zwei",
    "Uhr",
    " h ",
    "만",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["de", "zh", "tr", "ar"]))
def test_any_text_is_respelled_in_order_and_keeps_its_words(pieces, code):
    text = "".join(pieces)
    english, places = with_english_numbers(text, code)
    assert len(places) == len(english)
    assert [*places[:, 0]] == sorted(places[:, 0])
    assert {at for start, end in places.tolist() for at in range(start, end)} == {*range(len(text))}
    kept = "".join(text[start:end] for start, end in sentences(text))
    assert [*filter(str.isalnum, kept)] == [*filter(str.isalnum, text)]


@given(st.text(max_size=80))
def test_any_text_gets_a_guess(text):
    assert guess(text) is None or guess(text).replace(" ", "").isalnum()
