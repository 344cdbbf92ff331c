"""Product lists: our own table, and the exports of Shopify and WooCommerce in their real columns."""

import pytest
from attrs import evolve

from frontdesk import Database, Money
from frontdesk.adapters import files
from frontdesk.adapters.cli.main import main
from frontdesk.adapters.database import schema
from frontdesk.domain import Line, Order, Variant
from frontdesk.domain.orders import Payment
from frontdesk.domain.products import Catalogue
from frontdesk.domain.words import order_key
from frontdesk.flows.support import ExchangeItems, ShowVariants, Swap
from frontdesk.ports.codec import dumps, loads
from frontdesk.testing import ScriptedModel
from tests.flows.support.shop import POLICY, Shop, amounts, line, order

OURS = "sku,product,options,price,stock"
SHOPIFY = """\
Handle,Title,Body (HTML),Published,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,\
Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,Image Src,\
Gift Card,Status
tee,Tee,"<p>Soft,
and ""light""</p>",true,Size,S,Colour,Red,'007,shopify,5,deny,20.00,a.jpg,false,active
tee,,,,,M,,Red,,shopify,-1,deny,22.50,,,
tee,,,,,L,,Red,TEE,,0,deny,22.50,,,
tee,,,,,XL,,Red,TEE,shopify,0,continue,22.50,,,
tee,,,,,,,,,,,,,b.jpg,,
mug,Mug,,true,Title,Default Title,,,MUG,shopify,3,deny,9.00,,false,active
mug-2,Mug,,true,Title,Default Title,,,,shopify,2,deny,11.00,,false,active
old-tee,Tee,,false,Size,S,,,OLD,shopify,5,deny,20.00,,false,archived
card,Gift card,,true,Denominations,$10,,,,,0,deny,10.00,,true,active
sample,Sample,,true,Title,Default Title,,,FREE,shopify,9,deny,0.00,,false,active
"""
NEWER_NAMES = {
    "Handle": "URL handle",
    "Variant SKU": "SKU",
    "Variant Inventory Tracker": "Inventory tracker",
    "Variant Inventory Qty": "Inventory quantity",
    "Variant Inventory Policy": "Continue selling when out of stock",
    "Variant Price": "Price",
}
WOOCOMMERCE = """\
ID,Type,SKU,Name,Published,"Date sale price starts","In stock?",Stock,"Backorders allowed?","Sale price",\
"Regular price",Parent,"Attribute 1 name","Attribute 1 value(s)","Attribute 2 name","Attribute 2 value(s)"
7,variation,CAP-R,"Cap - Red",1,,1,4,0,"15,50",18,cap,Colour,Red,Size,
8,variable,cap,Cap,1,,1,9,0,,,,Colour,"Red, Blue, Grey",Size,"S, M"
9,variation,,"Cap - Blue, M",1,2030-01-01,1,parent,0,12,18,cap,Colour,Blue,Size,M
10,variation,CAP-G,"Cap - Grey",0,,1,4,0,,18,cap,Colour,Grey,Size,
11,variable,,Rope,1,,1,,0,,,,Length,"1\\,5 m, 3 m",,
12,variation,ROPE-1,Rope,1,,0,,0,,5,id:11,Length,"1\\,5 m",,
13,variation,ROPE-3,Rope,1,,backorder,'-2,notify,,9,id:11,Length,3 m,,
14,"simple, downloadable, virtual",MAP,Map,1,,1,,0,,3,,Colour,Green,,
15,external,EXT,Pennant,1,,1,,0,,11,,,,,
16,variation,LOST,"Hat - Red",1,,1,,0,,11,hat,Colour,Red,,
"""


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "products.csv").write_text(text, "utf-8")
        return path

    return save


def read(path):
    return [(it.sku, it.product, it.label, str(it.price), it.stock) for it in files.load_products(path)]


@pytest.mark.parametrize("names", [{}, NEWER_NAMES])
def test_shopifys_export(saved, names):
    header, rest = SHOPIFY.split("\n", 1)
    header = ",".join(names.get(name, name) for name in header.split(","))
    assert read(saved(f"{header}\n{rest}")) == [
        ("007", "Tee", "Size: S, Colour: Red", "20.00", 5),
        ("tee/M/Red", "Tee", "Size: M, Colour: Red", "22.50", 0),
        ("tee/L/Red", "Tee", "Size: L, Colour: Red", "22.50", None),
        ("tee/XL/Red", "Tee", "Size: XL, Colour: Red", "22.50", None),
        ("MUG", "Mug (mug)", "MUG", "9.00", 3),
        ("mug-2", "Mug (mug-2)", "mug-2", "11.00", 2),
    ]


@pytest.mark.parametrize("yes", [",1,,", ",1.0,,"])
def test_woocommerces_export(saved, yes):
    assert read(saved(WOOCOMMERCE.replace(",1,,", yes))) == [
        ("CAP-R", "Cap", "Colour: Red", "15.50", 4),
        ("8/Blue/M", "Cap", "Colour: Blue, Size: M", "18", 9),
        ("ROPE-1", "Rope", "Length: 1,5 m", "5", 0),
        ("ROPE-3", "Rope", "Length: 3 m", "9", None),
        ("MAP", "Map", "MAP", "3", None),
    ]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (SHOPIFY, "row 11: It has no price"),
        (SHOPIFY.replace("Variant Inventory Qty", "Variant Grams"), "no quantities"),
        (WOOCOMMERCE, "row 11: This variation's parent"),
        (WOOCOMMERCE.replace("15,external", "15,bundle"), "row 10: It is not a published"),
    ],
    ids=["price", "quantities", "parent", "type"],
)
def test_check_says_what_an_export_lacks(saved, capsys, text, warning):
    assert main(["check", "--products", str(saved(text))]) == 0
    assert warning in capsys.readouterr().out


def test_a_description_may_hold_a_whole_picture(saved):
    assert len(read(saved(SHOPIFY.replace("Soft", "A" * 300_000)))) == 6


def test_a_price_is_read_in_its_rows_currency(saved):
    rows = 'A,Cap,,4.250,1,KWD\nB,Hat,,"4,500",1,JPY\nC,Bag,,€7,1,\nD,Box,,$7,1,'
    found = [(str(it.price), it.currency) for it in files.load_products(saved(f"{OURS},currency\n{rows}"))]
    assert found == [("4.250", "KWD"), ("4500", "JPY"), ("7", "EUR"), ("7", None)]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (f"{OURS},currency\nA,Cap,,€7,1,USD", "row 2, price: '€7' is not in USD"),
        (f"{OURS}\nA,Cap,,,1", "row 2, price: It is missing"),
        (f"{OURS}\nA,Cap,,0,1", "its price is 0"),
        (f"{OURS}\nA,Cap,,7,-", "row 2, stock: '-' is unclear"),
        (f"{OURS},option_names\nA,Cap,S|red,7,1,Size", "a name for each"),
        (SHOPIFY.replace("tee,,,,,M", "t,,,,,M"), "row 3, product: It is missing"),
        (SHOPIFY.replace("shopify,5,deny,20.00,a", "shopify,#REF!,deny,20.00,a"), "row 2, stock"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_fault_is_named_with_its_row(saved, text, problem):
    with pytest.raises(files.FileProblems, match=problem):
        files.load_products(saved(text))


TEES = [
    Variant("RB", "Tee - classic", ("Red", "Blue"), 20, 1, option_names=("Body", "Trim")),
    Variant("BR", "Tee - classic", ("Blue", "Red"), 22, None, option_names=("Body", "Trim")),
    Variant("MUG", "Mug", (), 9, 1),
]
TEE = order("T-1", line("L1", "Tee - classic - Red / Blue", 3, 20))


def shop_of(*orders, **options):
    return Shop(*orders, policy=evolve(POLICY, jobs=("exchange",)), products=TEES, **options)


@pytest.mark.parametrize(
    ("name", "sku", "bought", "family"),
    [
        ("Tee - classic - Blue / Red", None, "BR", 2),
        ("tee - classic - red, blue", "PARENTS-SKU", "RB", 2),
        ("Tee - classic - Green / Red", None, None, 2),
        ("Tee - modern - Blue / Red", None, None, 0),
        ("Mug - travel", None, None, 0),
    ],
)
def test_a_line_is_found_by_a_name_that_holds_its_options(name, sku, bought, family):
    catalogue, sold = Catalogue(TEES), line("L1", name, 1, 20, sku=sku)
    assert (getattr(catalogue.bought(sold), "sku", None), len(catalogue.family(sold))) == (bought, family)


def test_such_a_line_is_exchanged_for_a_variant_that_is_not_counted():
    shop = shop_of(TEE)
    customer = shop.customer(TEE)
    assert "- Body: Blue, Trim: Red" in customer.says(ShowVariants("L1")).text
    assert "Body: Blue, Trim: Red" in customer.says(ExchangeItems((Swap("L1", "BR", 3),))).text
    assert amounts(customer.says("yes"), "exchange") == ["$6.00"]
    assert [variant.stock for variant in shop.db.products.all()] == [1, None, 1]


def test_the_model_is_told_the_options_names():
    model = ScriptedModel(ShowVariants("L1"))
    shop_of(TEE, model=model).customer(TEE).says("which other trims does the tee come in?")
    assert "the options are Body, Trim" in " ".join(message.text for message in model.requests[0].messages)


def test_a_variant_that_was_stored_without_names_opens():
    stored = '{"sku":"MUG","product":"Mug","options":[],"price":"9","stock":1,"currency":null}'
    assert loads(stored, Variant) == TEES[2]


def in_yen(name):
    paid = Money.of(3000, "JPY")
    lines, payments = (Line("L1", name, 1, paid),), (Payment("PAY-1", "charge", paid, "visa"),)
    return Order("Y-1", "JPY", TEE.placed, lines, payments, TEE.delivered, email=TEE.email)


def test_a_list_with_no_currency_is_not_taken_for_another_currencys_order():
    yen = in_yen(TEE.lines[0].name)
    shop = shop_of(TEE, yen)
    assert "$22.00" in shop.customer(TEE).says(ShowVariants("L1")).text
    customer = shop.customer(yen)
    listed = customer.says(ShowVariants("L1")).text
    assert "Body: Blue" in listed and "22" not in listed
    assert amounts(customer.says(ExchangeItems((Swap("L1", "BR"),)), "yes"), "exchange") == ["¥300"]


def test_nor_is_it_refunded_from_when_the_old_variant_is_gone():
    yen = in_yen("Tee - classic - Green / Red")
    customer = shop_of(TEE, yen).customer(yen)
    assert customer.says(ExchangeItems((Swap("L1", "BR"),))).step != "approval"


@pytest.mark.parametrize(("others", "currency"), [((), None), ((in_yen("Mug"),), "XXX")])
def test_an_upgrade_learns_the_currencies_of_the_stored_orders(database_url, monkeypatch, others, currency):
    moved = evolve(TEE, lines=(evolve(TEE.lines[0], unit_price=Money.of(19, "USD")),))
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:2])
        with Database(database_url) as old, old.transaction() as sql:
            rows = [(order_key(it.id), dumps(it)) for it in (moved, *others)]
            sql.run_each("INSERT INTO desk_orders VALUES (?, ?)", rows)
    with Database(database_url) as db:
        db.products.load(TEES)
        assert {variant.currency for variant in db.amendments.variants(moved)} == {currency}


def test_check_counts_the_lines_that_match_no_variant(saved, capsys):
    products = saved(f"{OURS}\nTENT-2,Ridgeline tent,2 person,229,\nLAMP,Camp lantern,,40,")
    main(["check", "--orders", str(files.sample("orders.json")), "--products", str(products)])
    assert "9 of 11 lines match no variant" in capsys.readouterr().out


def test_every_sample_line_has_its_variant(capsys):
    main(
        [
            "check",
            "--orders",
            str(files.sample("orders.json")),
            "--products",
            str(files.sample("products.csv")),
        ]
    )
    assert "19 variants" in (said := capsys.readouterr().out) and "match no variant" not in said


def test_an_items_name_does_not_ask_for_the_variant_whose_sku_it_is():
    mugs = [Variant("mug", "Ceramic mug", ("white",), 5, 9), Variant("mug-2", "Ceramic mug", ("red",), 5, 9)]
    bought = order("KS-9", line("L1", "Ceramic mug", 1, 5, "white"))
    customer = Shop(bought, policy=evolve(POLICY, jobs=("exchange",)), products=mugs).customer(bought)
    assert "Which would you like in place of" in customer.says("exchange the mug").text


@pytest.mark.parametrize(("jobs", "warns"), [("", True), ('jobs = ["exchange"]', False)])
def test_check_warns_of_products_that_the_policy_lets_nobody_swap(tmp_path, capsys, jobs, warns):
    (policy := tmp_path / "policy.toml").write_text(f'name = "own"\n{jobs}\n[window_days]\ndefault = 30\n')
    samples = [f"--{name.partition('.')[0]}={files.sample(name)}" for name in ("orders.json", "products.csv")]
    main(["check", *samples, f"--policy={policy}"])
    assert ("has no exchange" in capsys.readouterr().out) == warns
