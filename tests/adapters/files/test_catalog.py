import io
import zipfile
from decimal import Decimal

import pytest

from frontdesk.adapters.files import FileOptions, load_hotels, load_tariff, sample
from frontdesk.domain import Hotel, Money
from tests.adapters.files.saving import refusal, workbook

TARIFF = load_tariff(sample("tariff.toml"))
HEADER = "name,base_rate,rooms,amenities,airport_miles,centre_miles"
CLEAN = f"{HEADER}\nCafé Inn,1289,one bed|suite,free wifi,19.4,2\n"
CELLS = [HEADER.split(","), ["Café Inn", 1289, "one bed|suite", "free wifi", 19.4, 2]]
INN = Hotel(
    "Café Inn", Money(128900, "USD"), ("one bed", "suite"), ("free wifi",), Decimal("19.4"), Decimal(2)
)

SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("19.4", "19,4").replace("1289", "1.289"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "a BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "bare carriage returns": CLEAN.replace("\n", "\r"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "a decomposed accent": CLEAN.replace("é", "e\u0301"),
    "a title, empty rows and sums": f"sep=,\nOur hotels, by name\n\n{CLEAN},,,,,\n\nTotal,1289,,,19.4,2\n",
    "a comment and a repeated header": f"{CLEAN}# as of May\n{HEADER}\n",
    "other headers and words": (
        "Center Miles, NAME ,Notes,Base Rate,Rooms,Amenities,airportMiles\n"
        '2, Café Inn ,old,"$1,289.00","One  Bed, SUITE",Free WiFi|,19.4'
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_catalog_is_the_same_however_it_was_saved(save, way):
    assert load_hotels(save(SAVED[way]), TARIFF) == (INN,)


def test_every_problem_is_listed_with_its_row_its_column_and_a_suggestion(save):
    rows = "A,cheap,suit,,1,1\n\nB,10,suite,,-1,1\nC,10,suite,,1,1\nc,10,suite,,1,1\nD,1,289,suite,,1,1"
    assert refusal(load_hotels, save(f"{HEADER}\n{rows}"), TARIFF) == [
        "row 2, base_rate: 'cheap' is not a number.",
        "row 2, rooms: The tariff has no room type 'suit'. Did you mean 'suite'?",
        "row 4: A distance cannot be negative.",
        "row 6, name: 'c' is already on row 5.",
        "row 7: '1' stands under no header. Does a cell before it lack its quotes?",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("centre_miles", "centre_miles,room_cuont"), "Did you mean 'room_count'?"),
        (CLEAN.replace("centre_miles", "centre_miles,Name"), "two columns for name"),
        (CLEAN.replace("base_rate", "price"), "'base_rate' is missing"),
        (CLEAN.replace("Café", '"Café'), "row 2: It is not valid CSV"),
        (CLEAN.replace("Café", "\x1b[2J"), "control character"),
        (CLEAN.replace("Café Inn", "#REF!"), "spreadsheet's error"),
        (CLEAN.replace("Café", "x" * 1001), "limit of 1,000 characters"),
        (CLEAN.replace("Café Inn", "Гостиница Москва на Тверской").encode("cp1251"), "--encoding"),
        (CLEAN.replace("Café Inn", "東京ホテル、駅前").encode("shift_jis"), "--encoding"),
        (HEADER, "no hotel"),
        ("\n" * 50 + CLEAN, "first 50 rows"),
        ("", "empty"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_catalog_that_cannot_be_read_is_refused_with_the_cause(save, content, cause):
    [problem] = refusal(load_hotels, save(content), TARIFF)
    assert cause in problem


def test_a_named_encoding_is_used(save):
    path = save(CLEAN.replace("Café", "Москва").encode("cp1251"))
    assert load_hotels(str(path), TARIFF, FileOptions(encoding="cp1251"))[0].name == "Москва Inn"


@pytest.mark.parametrize("marked", ["utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("named", [None, "cp1251"])
def test_a_byte_order_mark_settles_the_encoding(save, marked, named):
    assert load_hotels(save(CLEAN.encode(marked)), TARIFF, FileOptions(encoding=named)) == (INN,)


def test_a_missing_file_suggests_its_neighbour(save):
    path = save(CLEAN, "hotels.csv").with_name("hotles.csv")
    assert refusal(load_hotels, path, TARIFF) == ["There is no such file. Did you mean 'hotels.csv'?"]


def test_a_file_over_the_limit_is_refused_unread(save):
    with (path := save("")).open("wb") as file:
        file.truncate(513 * 2**20)
    assert refusal(load_hotels, path, TARIFF) == ["The file is larger than the limit of 512 MiB."]


@pytest.mark.parametrize(
    ("cell", "count"), [("", None), ("0", 0), ("12", 12), ("Suite: 2|one bed:5", {"suite": 2, "one bed": 5})]
)
def test_rooms_are_counted_in_all_or_by_type(save, cell, count):
    path = save(f"{HEADER},room_count\nA,1,one bed|suite,,1,1,{cell}")
    assert load_hotels(path, TARIFF)[0].room_count == count


@pytest.mark.parametrize("cell", ["suite:2|suite:3", "suite:2|5", "attic:1", "suite:1.5", "-1"])
def test_a_room_count_that_makes_no_sense_is_refused(save, cell):
    [problem] = refusal(load_hotels, save(f"{HEADER},room_count\nA,1,suite,,1,1,{cell}"), TARIFF)
    assert problem.startswith("row 2")


def test_a_workbook_is_read_from_the_sheet_that_fits_with_its_numbers_as_shown(save):
    noisy = [*CELLS[1][:4], 19.400000000000002, 2]
    assert load_hotels(save(workbook(Notes=[["hello"]], Hotels=[["Title"], CELLS[0], noisy])), TARIFF) == (
        INN,
    )


def test_two_sheets_that_fit_need_a_choice(save):
    path = save(workbook(Old=[CELLS[0], ["Gone", 1, "suite", None, 1, 1]], New=CELLS))
    assert "--sheet" in refusal(load_hotels, path, TARIFF)[0]
    assert "Did you mean 'New'?" in refusal(load_hotels, path, TARIFF, FileOptions(sheet="Neww"))[0]
    assert load_hotels(path, TARIFF, FileOptions(sheet="New")) == (INN,)


def repacked(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(saved := io.BytesIO(), "w") as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, change(part) if "sheet1" in name else part, zipfile.ZIP_DEFLATED)
    return saved.getvalue()


def test_a_formula_gives_its_saved_result_and_is_refused_without_one(save):
    content = workbook(Hotels=[[*CELLS[0], "room_count"], [*CELLS[1], "=3+4"]])
    assert "WITHOUT A SAVED RESULT" in refusal(load_hotels, save(content), TARIFF)[0]
    calculated = repacked(content, lambda xml: xml.replace(b"</f>", b"</f><v>7</v>"))
    assert load_hotels(save(calculated), TARIFF)[0].room_count == 7


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda xml: xml + b" " * 11 * 2**20, "unpacks to 11 MiB"),
        (lambda xml: b'<!DOCTYPE w [<!ENTITY a "a">]>' + xml, "damaged"),
        (lambda xml: xml.replace(b'r="F2"', b'r="XFD2"'), "1,000 columns"),
    ],
)
def test_a_workbook_built_to_exhaust_memory_is_refused(save, change, cause):
    assert cause in refusal(load_hotels, save(repacked(workbook(Hotels=CELLS), change)), TARIFF)[0]


@pytest.mark.parametrize("setting", [b'fullCalcOnLoad="1"', b'calcMode="manual" calcOnSave="0"', b""])
def test_a_formulas_zero_is_believed_only_if_the_workbook_was_calculated(save, setting):
    content = workbook(Hotels=[[*CELLS[0], "room_count"], [*CELLS[1], "=3-3"]])
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(saved := io.BytesIO(), "w") as new:
        for name in old.namelist():
            xml = old.read(name).replace(b"</f>", b"</f><v>0</v>")
            new.writestr(name, xml.replace(b'fullCalcOnLoad="1"', setting))
    if setting:
        [problem] = refusal(load_hotels, save(saved.getvalue()), TARIFF)
        assert problem.startswith("row 2, room_count: #FORMULA WITHOUT A SAVED RESULT: recalculate")
    else:
        assert load_hotels(save(saved.getvalue()), TARIFF)[0].room_count == 0
