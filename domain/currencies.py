"""The ISO 4217 currencies, with the digits of their minor units and their signs."""

from frontdesk.domain.errors import RuleError

_CODES = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    2: """
        AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD
        CDF CHE CHF CHW CNY COP COU CRC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD
        GTQ GYD HKD HNL HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA
        MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR
        RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD
        TZS UAH USD USN UYU UZS VED VES WST XAD XCD XCG YER ZAR ZMW ZWG
    """,
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
DIGITS = {code: digits for digits, codes in _CODES.items() for code in codes.split()}
# The signs in use, and the currencies that each may stand for. Many share the dollar's.
SIGNS = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP BRL BBD BMD BSD BZD FJD JMD KYD NAD TTD XCD",
    "US$": "USD",
    **dict.fromkeys(("C$", "CA$"), "CAD"),
    **dict.fromkeys(("A$", "AU$"), "AUD"),
    "NZ$": "NZD",
    "HK$": "HKD",
    "R$": "BRL",
    "€": "EUR",
    "£": "GBP EGP GIP FKP",
    **dict.fromkeys(("¥", "￥"), "JPY CNY"),
    "円": "JPY",
    "₹": "INR",
    "₩": "KRW",
    "KR": "SEK NOK DKK ISK",
    "ZŁ": "PLN",
    "KČ": "CZK",
    "FR": "CHF",
}
SIGN_CHARACTERS = "$€£¥₹₩"  # those that amounts are printed with, and that readers look for in a message
SYMBOLS = {SIGNS[sign][:3]: sign for sign in SIGN_CHARACTERS}  # each is printed for its first currency only


def digits_of(currency: str) -> int:
    try:
        return DIGITS[currency]
    except (KeyError, TypeError):
        message = f"{currency!r} is not an ISO 4217 currency code, such as USD or EUR."
        raise RuleError("unknown_currency", message) from None
