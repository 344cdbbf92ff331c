"""Every document that is sent to Shopify. The tests validate each against its published schema.

Shopify refuses a query that could cost over 1,000 points, and nested pages multiply, so pages are small.
"""

_MONEY = "{ presentmentMoney { amount } }"
_DISCOUNTS_AND_TAX = f"discountAllocations {{ allocatedAmountSet {_MONEY} }} taxLines {{ priceSet {_MONEY} }}"
_PAGE = "pageInfo { hasNextPage endCursor }"
_ERRORS = "userErrors { field message }"

MORE: dict[str, str] = {}  # the rest of a connection, by its alias


def _first(alias: str, owner: str, field: str, size: int, nodes: str) -> str:
    page = f"{{ {_PAGE} nodes {{ {nodes} }} }}"
    MORE[alias] = f"""query More($id: ID!, $after: String!) {{ node(id: $id) {{ ... on {owner} {{
      page: {field}(first: {min(size * 10, 100)}, after: $after) {page} }} }} }}"""
    return f"{alias}: {field}(first: {size}) {page}"


_LINES = _first(
    *("lines", "Order", "lineItems", 4),
    "id title variantTitle sku quantity refundableQuantity unfulfilledQuantity isGiftCard requiresShipping"
    f" originalUnitPriceSet {_MONEY} {_DISCOUNTS_AND_TAX} variant {{ id }} product {{ id productType tags }}",
)
_SHIPPING = _first("shipping", "Order", "shippingLines", 1, f"originalPriceSet {_MONEY} {_DISCOUNTS_AND_TAX}")
_SENT = _first("sent", "Fulfillment", "fulfillmentLineItems", 4, "lineItem { id }")
_REFUNDED = _first("refunded", "Refund", "refundLineItems", 4, "lineItem { id }")
_PAID = _first("paid", "Refund", "transactions", 3, "id status errorCode")
_WORK = _first(
    "work", "Order", "fulfillmentOrders", 2, "id status requestStatus fulfillmentHolds { id handle reason }"
)
_RETURNING = _first(
    *("returning", "Return", "returnLineItems", 3),
    "id quantity unprocessedQuantity returnReasonNote"
    " ... on ReturnLineItem { fulfillmentLineItem { lineItem { id } } }",
)
_EXCHANGING = _first(
    "exchanging",
    "Return",
    "exchangeLineItems",
    2,
    "id variantId variantSku quantity unprocessedQuantity lineItems { id }",
)
_RETURNS = _first("returns", "Order", "returns", 1, f"id status {_RETURNING} {_EXCHANGING}")
_UNITS = _first(
    *("units", "ReturnableFulfillment", "returnableFulfillmentLineItems", 4),
    "quantity fulfillmentLineItem { id lineItem { id } }",
)
_RETURNABLE = f"{{ {_PAGE} nodes {{ id {_UNITS} }} }}"
MORE["returnable"] = f"""query More($id: ID!, $after: String!) {{
  page: returnableFulfillments(orderId: $id, first: 20, after: $after) {_RETURNABLE} }}"""
_VARIANTS = _first(
    "variants",
    "Product",
    "variants",
    50,
    "id sku price inventoryQuantity inventoryItem { tracked } selectedOptions { name value }",
)
_EDITABLE = _first("editable", "CalculatedOrder", "lineItems", 25, "id editableQuantity")

SEARCH = """query Search($query: String!) {
  orders(first: 250, query: $query, sortKey: PROCESSED_AT, reverse: true) {
    nodes { id name email confirmationNumber } } }"""

_ORDER = f"""{{
    id name email tags processedAt cancelledAt presentmentCurrencyCode taxesIncluded displayFulfillmentStatus
    totalPriceSet {_MONEY} totalTipReceivedSet {_MONEY} totalRefundedShippingSet {_MONEY}
    totalOutstandingSet {_MONEY} totalCapturableSet {_MONEY} disputes {{ status }}
    marks: metafield(namespace: "frontdesk", key: "writes") {{ value compareDigest updatedAt }}
    billingAddress {{ zip }}
    shippingAddress {{
      firstName lastName company phone address1 address2 city provinceCode zip countryCodeV2 }}
    transactions {{
      id kind status createdAt gateway formattedGateway manualPaymentGateway
      amountSet {_MONEY} parentTransaction {{ id }} }}
    fulfillments {{
      id status displayStatus requiresShipping createdAt updatedAt deliveredAt estimatedDeliveryAt
      trackingInfo {{ company number url }} {_SENT} }}
    refunds {{ id note return {{ id }} {_REFUNDED} {_PAID} }}
    {_LINES} {_SHIPPING} {_WORK} {_RETURNS} }}"""
ORDERS_AT_ONCE = 6


def orders(count: int) -> str:
    ids = ", ".join(f"$id{place}: ID!" for place in range(count))
    fields = " ".join(
        f"order{place}: order(id: $id{place}) {_ORDER}"
        f" returnable{place}: returnableFulfillments(orderId: $id{place}, first: 2) {_RETURNABLE}"
        for place in range(count)
    )
    return f"query Order({ids}) {{ shop {{ ianaTimezone }} {fields} }}"


PRODUCT = f"""query Product($id: ID!) {{
  shop {{ currencyCode }} product(id: $id) {{ id title {_VARIANTS} }} }}"""

ACCOUNT = """query Account {
  shop { name plan { partnerDevelopment } } currentAppInstallation { accessScopes { handle } } }"""

MARK = """query Mark($id: ID!, $key: String!) {
  order(id: $id) { metafield(namespace: "frontdesk", key: $key) { value } } }"""

CREDIT = """query Credit($id: ID!, $currency: String!) {
  shop { customerAccountsV2 { customerAccountsVersion } }
  order(id: $id) { customer { id storeCreditAccounts(first: 1, query: $currency) { nodes {
    transactions(first: 100, reverse: true, query: "type:credit") { nodes {
      event amount { amount } ... on StoreCreditAccountCreditTransaction { id } } } } } } } }"""

CANCELLATION = """query Cancellation($id: ID!) {
  node(id: $id) { ... on OrderCancelJobResult { id status errors { message } } } }"""

REFUND = f"""mutation Refund($input: RefundInput!, $key: String!) {{
  refundCreate(input: $input) @idempotent(key: $key) {{ refund {{ id note {_PAID} }} {_ERRORS} }} }}"""

CANCEL = """mutation Cancel($id: ID!, $note: String!) {
  orderCancel(orderId: $id, reason: CUSTOMER, restock: true, notifyCustomer: false, staffNote: $note,
              refundMethod: { originalPaymentMethodsRefund: false }) {
    jobResult { id status errors { message } } orderCancelUserErrors { code message } } }"""

READDRESS = f"mutation Readdress($input: OrderInput!) {{ orderUpdate(input: $input) {{ {_ERRORS} }} }}"

CLAIM = """mutation Claim($id: ID!, $value: String!, $digest: String) {
  metafieldsSet(metafields: [{
    ownerId: $id, namespace: "frontdesk", key: "writes", type: "json", value: $value, compareDigest: $digest
  }]) { userErrors { code message } } }"""

_CODES = "userErrors { code message }"
OPEN_RETURN = (
    f"mutation OpenReturn($input: ReturnInput!) {{ returnCreate(returnInput: $input) {{ {_CODES} }} }}"
)
TRIM_RETURN = f"""mutation TrimReturn(
  $id: ID!, $lines: [ReturnLineItemRemoveFromReturnInput!], $new: [ExchangeLineItemRemoveFromReturnInput!]
) {{ removeFromReturn(returnId: $id, returnLineItems: $lines, exchangeLineItems: $new) {{ {_CODES} }} }}"""
PROCESS_RETURN = f"""mutation ProcessReturn($input: ReturnProcessInput!) {{
  returnProcess(input: $input) {{ {_CODES} }} }}"""
CLOSE_RETURN = f"mutation CloseReturn($id: ID!) {{ returnClose(id: $id) {{ {_CODES} }} }}"
CANCEL_RETURN = f"mutation CancelReturn($id: ID!) {{ returnCancel(id: $id) {{ {_CODES} }} }}"

BEGIN_EDIT = f"""mutation BeginEdit($id: ID!) {{
  orderEditBegin(id: $id) {{ calculatedOrder {{ id {_EDITABLE} }} {_ERRORS} }} }}"""
SET_QUANTITY = f"""mutation SetQuantity($id: ID!, $line: ID!, $quantity: Int!) {{
  orderEditSetQuantity(id: $id, lineItemId: $line, quantity: $quantity, restock: true) {{ {_ERRORS} }} }}"""
ADD_VARIANT = f"""mutation AddVariant($id: ID!, $variant: ID!, $quantity: Int!) {{
  orderEditAddVariant(id: $id, variantId: $variant, quantity: $quantity, allowDuplicates: true) {{
    calculatedLineItem {{ id }} {_ERRORS} }} }}"""
DISCOUNT = f"""mutation Discount($id: ID!, $line: ID!, $discount: OrderEditAppliedDiscountInput!) {{
  orderEditAddLineItemDiscount(id: $id, lineItemId: $line, discount: $discount) {{ {_ERRORS} }} }}"""
ADD_BILL = f"""mutation AddBill($id: ID!, $title: String!, $price: MoneyInput!) {{
  orderEditAddCustomItem(
    id: $id, title: $title, price: $price, quantity: 1, taxable: false, requiresShipping: false
  ) {{ {_ERRORS} }} }}"""
COMMIT_EDIT = f"""mutation CommitEdit($id: ID!, $note: String!) {{
  orderEditCommit(id: $id, notifyCustomer: false, staffNote: $note) {{ {_ERRORS} }} }}"""

SEND_INVOICE = f"mutation SendInvoice($id: ID!) {{ orderInvoiceSend(id: $id) {{ {_CODES} }} }}"
MARK_PAID = f"mutation MarkPaid($id: ID!) {{ orderMarkAsPaid(input: {{ id: $id }}) {{ {_ERRORS} }} }}"
HOLD = f"""mutation Hold($id: ID!, $handle: String!) {{
  fulfillmentOrderHold(
    id: $id, fulfillmentHold: {{ reason: AWAITING_PAYMENT, handle: $handle, reasonNotes: $handle }}
  ) {{ {_CODES} }} }}"""
RELEASE = f"""mutation Release($id: ID!, $holds: [ID!]!) {{
  fulfillmentOrderReleaseHold(id: $id, holdIds: $holds) {{ {_CODES} }} }}"""
BONUS = f"""mutation Bonus($id: ID!, $amount: MoneyInput!) {{
  storeCreditAccountCredit(id: $id, creditInput: {{ creditAmount: $amount }}) {{ {_CODES} }} }}"""
