"""Every document that is sent to Shopify. The tests validate each against its published schema.

Shopify refuses a query that could cost over 1,000 points, and nested pages multiply, so pages are small.
"""

_MONEY = "{ presentmentMoney { amount } }"
_DISCOUNTS_AND_TAX = f"discountAllocations {{ allocatedAmountSet {_MONEY} }} taxLines {{ priceSet {_MONEY} }}"
_PAGE = "pageInfo { hasNextPage endCursor }"

# For each connection: its owner, its field, the size of its first page, and what is read of each node.
_CONNECTIONS: dict[str, tuple[str, str, int, str]] = {}


def _first(alias: str, owner: str, field: str, size: int, nodes: str) -> str:
    _CONNECTIONS[alias] = (owner, field, size, nodes)
    return f"{alias}: {field}(first: {size}) {{ {_PAGE} nodes {{ {nodes} }} }}"


_LINES = _first(
    *("lines", "Order", "lineItems", 10),
    "id title variantTitle sku quantity refundableQuantity unfulfilledQuantity isGiftCard"
    f" originalUnitPriceSet {_MONEY} {_DISCOUNTS_AND_TAX} product {{ id productType tags }}",
)
_SHIPPING = _first("shipping", "Order", "shippingLines", 2, f"originalPriceSet {_MONEY} {_DISCOUNTS_AND_TAX}")
_SENT = _first("sent", "Fulfillment", "fulfillmentLineItems", 10, "quantity lineItem { id }")
_REFUNDED = _first("refunded", "Refund", "refundLineItems", 10, "lineItem { id }")
_PAID = _first("paid", "Refund", "transactions", 3, "id status errorCode")
_ASSIGNED = _first("assigned", "FulfillmentOrder", "lineItems", 10, "remainingQuantity lineItem { id }")
_WORK = _first(
    *("work", "Order", "fulfillmentOrders", 2),
    f"id status requestStatus assignedLocation {{ location {{ id }} }} {_ASSIGNED}",
)
_RETURNING = _first(
    *("returning", "Return", "returnLineItems", 5),
    "quantity refundedQuantity ... on ReturnLineItem { fulfillmentLineItem { lineItem { id } } }",
)
_RETURNS = _first("returns", "Order", "returns", 2, f"id status {_RETURNING}")
_VARIANTS = _first(
    "variants", "Product", "variants", 50, "id sku price inventoryQuantity selectedOptions { value }"
)

# The rest of a connection, by its alias.
MORE = {
    alias: f"""query More($id: ID!, $after: String!) {{ node(id: $id) {{ ... on {owner} {{
      page: {field}(first: {size * 5}, after: $after) {{ {_PAGE} nodes {{ {nodes} }} }} }} }} }}"""
    for alias, (owner, field, size, nodes) in _CONNECTIONS.items()
}

SEARCH = f"""query Search($query: String!, $after: String) {{
  orders(first: 50, query: $query, after: $after, sortKey: PROCESSED_AT, reverse: true) {{
    {_PAGE} nodes {{ id name email }} }} }}"""

ORDER = f"""query Order($id: ID!) {{
  shop {{ ianaTimezone }}
  order(id: $id) {{
    id name email tags processedAt cancelledAt presentmentCurrencyCode taxesIncluded displayFulfillmentStatus
    totalPriceSet {_MONEY} totalTipReceivedSet {_MONEY} totalRefundedShippingSet {_MONEY}
    billingAddress {{ zip }}
    shippingAddress {{
      firstName lastName company phone address1 address2 city provinceCode zip countryCodeV2 }}
    transactions {{
      id kind status gateway formattedGateway manualPaymentGateway
      amountSet {_MONEY} parentTransaction {{ id }} }}
    fulfillments {{
      id status displayStatus createdAt deliveredAt estimatedDeliveryAt
      trackingInfo {{ company number url }} {_SENT} }}
    refunds {{ id note {_REFUNDED} {_PAID} }}
    {_LINES} {_SHIPPING} {_WORK} {_RETURNS} }} }}"""

PRODUCT = f"""query Product($id: ID!) {{
  shop {{ currencyCode }} product(id: $id) {{ id title {_VARIANTS} }} }}"""

ACCOUNT = """query Account {
  shop { name plan { partnerDevelopment } } currentAppInstallation { accessScopes { handle } } }"""

MARK = """query Mark($id: ID!, $key: String!) {
  order(id: $id) { metafield(namespace: "frontdesk", key: $key) { id } } }"""

CANCELLATION = """query Cancellation($id: ID!) {
  node(id: $id) { ... on OrderCancelJobResult { id status errors { message } } } }"""

REFUND = f"""mutation Refund($input: RefundInput!, $key: String!) {{
  refundCreate(input: $input) @idempotent(key: $key) {{
    refund {{ id note {_PAID} }} userErrors {{ field message }} }} }}"""

CANCEL = """mutation Cancel($id: ID!, $note: String!) {
  orderCancel(orderId: $id, reason: CUSTOMER, restock: true, notifyCustomer: false, staffNote: $note,
              refundMethod: { originalPaymentMethodsRefund: false }) {
    jobResult { id status errors { message } } orderCancelUserErrors { code message } } }"""

READDRESS = """mutation Readdress($input: OrderInput!) {
  orderUpdate(input: $input) { userErrors { field message } } }"""
