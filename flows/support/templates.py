"""Every sentence of the support desk, and the short labels of its tables and buttons."""

from frontdesk.domain.policy import Reason

TEMPLATES = {
    # Verifying
    "ask_both": "What is your order number, and the email address or postal code on the order?",
    "ask_secret": "What is the email address or postal code on that order?",
    "ask_order": "I have your email address or postal code. What is the order number?",
    "verify_first": "I need to find your order first.",
    "no_match": "Those details don't match an order. Please check the order number and its email address or "
    "postal code, and send both again.",
    "locked": "There have been too many failed attempts for that order number. "
    "Please try again in {minutes}, or ask for a person.",
    "other_order": "That is another order, so I need to check it first.",
    "one_order": 'We are in the middle of order {order}. Say "never mind" first, then give me the other.',
    "verified": "Thank you, I have found your order.",
    "idle": "It has been a while, so I have started a new case.",
    # The order
    "delivered": "Our records show order {order} as delivered on {delivered}.",
    "undelivered": "Order {order} was placed on {placed}, and has not been delivered yet.",
    "partly_delivered": "Order {order} was placed on {placed}, and a part of it has been delivered.",
    "ask_need": "To return something, tell me which item and why. I can also look into a charge.",
    "ask_more": "Is there anything else I can help with?",
    "ask_person": "Would you like me to pass this to a person?",
    "unclear": "Sorry, I didn't understand that.",
    # Gathering a return
    "unknown_item": "I can't find that on this order.",
    "unknown_extra": "I have left out what I can't find on this order.",
    "ask_item": "Which item would you like to return: {items}?",
    "ask_which": "Which one do you mean: {items}?",
    "ask_quantity": "How many of the {item} would you like to return? You can return up to {left}.",
    "ask_reason": "What is the reason for returning the {items}: {reasons}?",
    # The verdict
    "denied_open": "I can't start that return, because one is already open for the {item}.",
    "window_reserved": "A return is already open for the {item}.",
    "denied": "I can't refund the {item}. {why}",
    "unmatched": "The shop's records may count an earlier return twice, which can only make a refund "
    "smaller. A person can check that.",
    "quote": "This is what the return comes to:",
    "quote_changed": "The order has changed since I quoted you, so I have not gone ahead.",
    "capped": "That is all that is left of what was paid for the order.",
    "will_review": "Our staff would review it first.",
    "will_pay": "The money would go to {payouts}.",
    "will_pay_on_receipt": "The money would go to {payouts}, once we have received the goods.",
    "ask_consent": "Shall I go ahead? Please say yes or no. I can hold this for {minutes}.",
    "still_held": "I didn't take that for a yes or a no, so I have not gone ahead.",
    "released": "All right, I have not gone ahead with that.",
    "hold_ended": "I could hold that for only {minutes}, and it has expired. Ask me again for a new quote.",
    "stale_offer": "Your answer was to something that is no longer on offer, so I have not acted on it.",
    "refund_refused": "I could not make that return, and nothing has been refunded for it.",
    "refused_already_returned": "Some of it has just been returned another way.",
    "refused_nothing_left_to_refund": "That much is no longer left to refund on the order.",
    "refused_order_changed": "The order has just changed, so please ask me again.",
    # A return's life
    "this_return": "Return {id} ({items}):",
    "earlier_return": "Your return of {opened} ({items}):",
    "in_review": "it is waiting for our staff to review it. Nothing has been paid yet; if they approve it, "
    "{amount} goes to {payouts}.",
    "authorised": "it is authorised. Nothing has been paid yet; once we have received the goods, "
    "{amount} goes to {payouts}.",
    "send_by": "Please send them by {day}.",
    "was_due": "They were due by {day}, so it may lapse. Ask for a person if you have sent them.",
    "received": "we have received the goods, and {amount} is still to be paid to {payouts}.",
    "refunded": "a refund of {amount} to {payouts} has been ordered.",
    "settled": "it is complete, and nothing was due.",
    "rejected": "our staff did not accept it, so nothing was refunded.",
    "cancelled": "it has been cancelled, so nothing was refunded.",
    "lapsed": "the goods did not reach us in time, so it has lapsed and nothing was refunded.",
    "no_returns": "I have no return on record for this order.",
    "other_refunds": "The shop's records show {amount} refunded or on its way to {method}.",
    "nothing_to_cancel": "There is no unpaid return to cancel.",
    "which_return": 'To cancel one, say "cancel the return of" and name one of its items.',
    "ask_cancel": "Shall I cancel that return, so that nothing is refunded? Please say yes or no.",
    "cancel_refused": "I could not cancel that return, as it is no longer open.",
    # Billing
    "charges": "The order came to {total}, and {captured} was charged:",
    "no_charges": "The order came to {total}, and I can see no completed charge for it.",
    "uncounted_charge": "A charge of {amount} to {method} is marked {status}, so I have not counted it.",
    "likely_duplicate": "{charge} looks like a duplicate.",
    "overcharged": "That is {amount} more than the order's total.",
    "how_to_dispute": 'If one looks wrong, say "dispute a charge".',
    "ask_charge": "Which charge would you like to dispute?",
    "ask_this_charge": "Would you like to dispute {charges}?",
    "unknown_charge": "That is not one of this order's charges.",
    "disputed": "Ticket {id} is open, for our staff to look into {charges} ({amount}). "
    "It is not a refund: they will decide what is due.",
    "disputed_before": "Ticket {id} is already open for {charges} ({amount}), so I have not opened another.",
    # Questions
    "window_open": "The {item} can be returned until {ends}, which is {days} days from delivery.",
    "window_ended": "The {days}-day return window for the {item} ended on {ends}.",
    "window_ahead": "The {item} can be returned for {days} days from delivery.",
    "window_final_sale": "The {item} was a final sale, which cannot be returned.",
    "window_returned": "The {item} has already been returned.",
    "fee": "A restocking fee of {percent}% applies to the {item}, as it has been opened.",
    "no_fee": "No restocking fee applies to this order.",
    "seller_fault": "If an item is {reasons}, no fee is kept and the order's shipping is refunded, once.",
    "shipping_kept": "Shipping is not refunded.",
    "paid_on_approval": "A refund goes back to the way you paid, when the return is approved.",
    "paid_on_receipt": "A refund goes back to the way you paid, once we have received the goods.",
    "bank_time": "I can't say how long it then takes to show on your account.",
    "sending": "I have no return label or address to give you here. A person can help with that.",
    "exchange": "I can't exchange, repair or give credit for an item here, but I can return it for a refund.",
    # Leaving
    "recap": "Here is what we did.",
    "recap_ticket": "Ticket {id}: {summary}.",
    "recap_closed": "Ticket {id} has been closed by our staff.",
    "recap_return": "Return {id}: {summary}.",
    "closed": "This case is closed, with {ids}. You can still write to me if you need anything else.",
}

REASONS: dict[Reason, str] = {
    "damaged": "damaged",
    "wrong_item": "the wrong item",
    "too_small": "too small",
    "too_large": "too large",
    "not_as_described": "not as described",
    "no_longer_needed": "no longer needed",
}
LABELS = {
    "tax": "Tax",
    "shipping": "Shipping",
    "fee": "Restocking fee",
    "cut": "Above what is left to refund",
    "refund": "Refund",
    "yes": "Yes",
    "no": "No",
}
ITEM_COLUMNS = ("#", "Item", "Qty", "Each", "")
CHARGE_COLUMNS = ("#", "Charge", "Amount", "Paid with")
