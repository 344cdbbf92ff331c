"""What customers' words mean at the support desk. Contractions are spelt out: "doesn't" is "does not"."""

from enum import StrEnum, auto

from frontdesk.domain.policy import Reason
from frontdesk.flows.engine.commands import Cannot, Command
from frontdesk.flows.support.jobs.questions import Ask
from frontdesk.flows.support.jobs.track_order import TrackOrder
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import word_set


class Cue(StrEnum):
    """What a phrase adds to a message, where it is not a whole command."""

    RETURN = auto()
    MAY_I = auto()  # opens a request that is put as a question
    WHAT_IF = auto()  # asks what a return would come to
    KEEP = auto()
    PRAISE = auto()
    RETRACT = auto()
    CHANGED_MIND = auto()  # a reason to return, or to stop returning
    COMPLAINT = auto()  # something is wrong, but it is none of the policy's reasons
    OWN_FAULT = auto()
    THE_OTHER = auto()
    ALSO = auto()
    ONLY = auto()
    EVERYTHING = auto()
    BILLING = auto()
    PAYMENT = auto()  # about billing, but names no problem, so it may be for another job
    CANCEL_RETURN = auto()
    CANCEL = auto()  # does not say what to cancel
    IDIOM = auto()  # contains a word of another cue, and means nothing here


class Change(StrEnum):
    """What a phrase asks to have changed on an order."""

    CANCEL_ORDER = auto()
    CANCEL = auto()  # does not say what to cancel
    REMOVE = auto()  # cancels only beside a verb such as "take"
    EXCHANGE = auto()
    EDIT = auto()
    CHANGE = auto()  # a swap only where an item is named
    ADDRESS = auto()
    WITHDRAW = auto()
    STATUS = auto()


_TERMS = {
    "does_not": "(does | do | did | will | would) not",
    "it": "it | them | this | that | these | those",
    "too": "too | to | (one | two | 1 | 2) (size | sizes) too",
    "seems": """is | are | was | were | its | runs | run | ran | feels | feel | fits | fit | bit | little
        | tad | so | very | really | way | quite | rather | kinda | came up | comes up""",
    "small": "small | tight | snug | short | narrow | tiny",
    "large": "big | large | loose | baggy | wide | huge | roomy | enormous | massive | oversized",
    "promised": """described | advertised | pictured | shown | listed | expected | promised | [in
        | on] the (picture | pictures | photo | photos | description | listing | website | site | image
        | ad)""",
    "splendid": "great | lovely | awesome | amazing | fantastic | wonderful | excellent | beautiful | nice",
    "bought": "ordered | bought | picked | chose | selected | purchased",
    "refund": "refund | return | money | rma",
    "return": "return | refund | send (it | them) back | send back",
}
_REASONS: dict[Reason, str] = {
    "damaged": """damaged | damage | broken | broke | breaks | cracked | crack | cracks | shattered
        | smashed | torn | tore | tear | ripped | rip | hole | holes | stained | stain | stains
        | scratched | scratches | a scratch | dented | dent | dents | bent | chipped | crushed | snapped
        | split | frayed | fraying | scuffed | warped | defective | defect | faulty | malfunctioning
        | malfunctions | leaks | leaking | leaked | leaky | busted | ruined | destroyed | dead | doa
        | died | unravelling | unraveling | peeling | in pieces
        | (fell | falling | came | coming | falls) (apart | off | undone | loose)
        | (stopped | quit | not) (working | charging) | (never | no longer) (worked | works)
        | <does_not> (work | function | (turn | switch | power) on | start | charge | hold [a] charge
        | zip) | not turning on | does not stay on
        | missing (a part | parts | a piece | pieces | a button) | (zipper | zip) is stuck""",
    "wrong_item": """(wrong | incorrect) (item | items | product | products | thing | things | one | ones
        | model | color | colour | style | version) | (sent | shipped | received | got | delivered
        | gave) [me] [the | a] (wrong | incorrect | different) [size | item | product | one | color
        | colour | model] | not (what | the one | the ones | the item | the color | the colour
        | the size) (i | we) (ordered | bought | asked for) | (did not | never) order (<it>)
        | different (item | product) | (sent | received | got) something else | wrong _ item""",
    "too_small": """<too> <small> | <seems> <small> | too little | undersized | on the small side
        | not (big | large | long | wide) enough | (need | needed) [a] (bigger | larger)
        | (need | needed) a size up | pinch | pinches | (smaller | tighter | shorter) than | too _ small""",
    "too_large": """<too> <large> | <seems> <large> | too long | on the (big | large) side
        | not small enough | (need | needed) [a] smaller | (need | needed) a size down
        | (bigger | larger | looser) than | too _ large""",
    "not_as_described": """(not | nothing) [at all] (as | like) <promised>
        | <does_not> (match | look like) <promised> | different (from | than | to) [what was] <promised>
        | not (what | how) [it] (was | is) <promised> | not what i (expected | was expecting) | misleading
        | misrepresented | false advertising | (looks | look) (different | nothing like [<promised>])
        | (not | nothing) [at all] like (the | it) | not [really | actually] waterproof
        | description (is | was) (wrong | inaccurate) | not _ as _ described""",
    "no_longer_needed": """no longer (need | needed | want | wanted | required | necessary)
        | (do | does | did) not [really] (need | want | like | use) | not (needed | wanted)
        | no (need | use) for | unwanted | unneeded | hate | dislike
        | not (for me | my style | my color | my colour | a fan) | (does | do) not suit me
        | <bought> [<it>] by (mistake | accident) | accidentally <bought>
        | <bought> the wrong (item | one | ones | thing | color | colour | model)
        | (will not be | not) needing | no [particular | real] reason | just because | have no use
        | do not care for | (never | will not) use | (it | order) was a mistake | too expensive
        | got (one | some | another) [as a gift | elsewhere] | <bought> too many
        | found [<it> | one | a] (cheaper | better) [one | price] | already (have | own) (one | some)
        | change of (mind | heart) | no _ longer _ needed""",
}
_CUES = {
    Cue.RETURN: """return | returning | refund | refunding | rma | reimburse | reimbursement | money back
        | back | (send | sending | ship | take | give | bring | mail) [<it> | both] back
        | (go | goes | going | get) back | (be | get | them | it) (refunded | returned) | retrun | retun
        | reutrn | refnd | refud | (do not want to | can not | will not) keep | not keeping""",
    Cue.MAY_I: """(can | could | may) (i | we) | (can | could | would | will) you
        | (is it | would it be) possible to""",
    Cue.WHAT_IF: """(how much [money] | what) ((would | will | do) (i | we) | (i | we) (would | will))
        (get | receive) [back] | (how much | what) (is | would | will) (the | my) refund | quote | estimate
        | how much (of a refund | [(would | will | does) it cost] to <return>)
        | (would | will | do) (i | we) get a full refund
        | if (i | we) [were to]
        (<return> | returned | cancelled | canceled | exchanged | sent [<it>] [back] | send)""",
    Cue.KEEP: """keep | keeping | leave out | remove | take off | forget [about] | never mind | skip
        | out of (the | my | this | that) (return | exchange | cancellation)""",
    Cue.PRAISE: """(is | are | was | were | fits | fit | works | work | looks | look | seems | seem)
        [just | all | both | really | so] (<splendid> | fine | perfect | good | ok | okay | perfectly | well
        | right | correct | legit | legitimate | valid | mine) | <splendid> | [i] [really] love | loving
        | i [really] like | (happy | pleased | delighted) with | nothing wrong with
        | (thanks | thank you) for (the | my) refund""",
    Cue.RETRACT: """(do not | no longer) (want | need | wish) (to <return>
        | [a | the | any | my] (refund | return)) | no (refund | return) | no need (to | for a) <return>
        | hold off | postpone | (scratch | disregard) that | i take (that | it) back
        | (sorry | oops | whoops | wait) [,] [that is] [the] wrong (item | one | ones | thing)
        | (come back | do it | do this | decide | return it) (later | tomorrow | another time)""",
    Cue.CHANGED_MIND: "changed (my | our | her | his) mind",
    Cue.COMPLAINT: """<does_not> [really | quite] fit | not fitting | (wrong | incorrect) size
        | (bad | poor) (fit | quality) | uncomfortable | itchy | never (fit | fitted)
        | not the right (size | fit) | <bought> the wrong [size] | shrank | shrunk | no good
        | can not (wear | use) | can not get <it> on""",
    Cue.OWN_FAULT: """(i | we | son | daughter | kid | dog | cat) [have | accidentally] (broke | dropped
        | damaged | tore | ripped | cracked | scratched | stained | spilled | chewed | shrank | shrunk)
        | my [own] fault""",
    Cue.THE_OTHER: "the other [one] | the rest | the remaining one",
    Cue.ALSO: "also | as well | add | plus | in addition",
    Cue.ONLY: "only | just | instead | i meant | i mean | make (it | that) | change (it | that) to",
    Cue.EVERYTHING: """everything | [the | my] (whole | entire | full) (order | lot | thing) | the lot
        | all [of] [the | my] (items | things | products) | every item | it all | all of it""",
    Cue.BILLING: """[double] (charge | charges | charged | billed) [me] [twice | too much] | overcharged
        | overcharge | overbilled | bill | billing | statement | transaction
        | transactions | duplicate | duplicated | dispute | debited | my card shows | twice on my
        | (paid | pay) (twice | too much | double) | (wrong | incorrect) (amount | total | price)
        | (amount | total) (is | looks | seems) (wrong | off) | taken twice
        | took (too much | my money twice | the money twice)""",
    Cue.PAYMENT: "invoice | payment | payments",
    Cue.CANCEL_RETURN: """(cancel | withdraw | undo | stop | call off | reverse) [my | the | that | this]
        (return | refund | rma)""",
    Cue.CANCEL: "cancel | withdraw | undo",
    Cue.IDIOM: """out of the box | (keep | keeping) the (other [one] | rest) | no (problem | worries)
        | the other [one] (is | fits) (fine | ok | great) | free of charge | (took | takes | taking) too long
        | (never | not) [been] (worn | used | opened) | not even once | never wore <it> | not happy
        | (keeps | keep) (falling | turning | slipping) | small business | (that | which) is why
        | i am broke | (the | my | at | in | on) back | (got | came | am) back | get back to you
        | would [really] love | (in | during) (shipping | transit) | (on | from) (my | the | this) order
        | original payment | payment (method | methods)""",
}
CUES: Grammar[Cue | Reason] = Grammar(dict([*_CUES.items(), *_REASONS.items()]), _TERMS)
# These are reasons only in answer to "What is the reason?".
SHORT_REASONS: Grammar[Reason] = Grammar(
    {
        "too_small": "<small>",
        "too_large": "<large>",
        "wrong_item": "wrong",
        "not_as_described": "description",
        "no_longer_needed": "by mistake",
    },
    _TERMS,
)

# Phrases that are a whole command. To give a job a fast path, add a row to one of these three tables.
_REQUESTS: dict[Command, str] = {
    Ask("window"): """(return | refund | returns) (window | policy | period | deadline) | too late to
        | how (long | many days | much time) (do | have | did) (i | we) | still in time | last day
        | do you (accept | take | allow | offer | do) (returns | refunds) | how do (returns | refunds) work
        | (policy | rules | terms) (on | for | about) (returns | refunds | returning) | exchange policy
        | return (final sale | sale | clearance) (items | goods)""",
    Ask("refund_status"): """(where is | status of | update on | happened to | happening with | track
        | waiting (for | on) | (check | checking | following up) [in | up] [on]) (my | the) <refund>
        | (not | never) [yet] (received | got | gotten | seen | had) (my | the | a) (refund | money)
        | (has | was | is) my (refund | return) | (did | has) (the | my) (refund | return) (go | gone) through
        | did you (receive | get) (my | the) return | been refunded | (refund | return) status
        | did not (get | receive) (my | the) refund
        | (refund | money) [is | was | has] [still] not [yet] (received | arrived | come)""",
    TrackOrder(): """(where is | status of | track | (update | updates | news) on) (my | the | this)
        (order | package | parcel | delivery | shipment | stuff)
        | when (will | do | would | can) i (get | receive) (my | the | this) (order | product | item | parcel)
        | (order | delivery) status | tracking [number | link]""",
    Ask("order"): """(show | list | see) [me] (my | the) (order | items)
        | what did i (order | buy) | what (is | was) (in | on) (my | the | this) order""",
    Ask("missing"): """(has | have) not [yet] (arrived | come | been delivered)
        | (never | did not) (arrived | arrive | came | come | showed up | show up) | did not get (my | the)
        | (not | never) (received | got | receive) | (is | are | was | were) missing
        | missing (from | item | items | an item | one) | (item | items) missing | left out of
        | not (in | inside | included in) (the | my) (box | package | parcel | delivery)
        | (arrived | came) without | only (received | got | sent) | (box | package | parcel) was empty
        | (received | got | sent | sent me) (only | just) | only (one | 1 | 2) (in | inside) the
        | (one | 1 | two | 2) short | short (one | 1) | shorted | incomplete
        | forgot to (include | pack | send)
        | (was | were) not (included | delivered) | empty (box | package | parcel) | stolen""",
    Cannot(
        ("restore_order",)
    ): "(undo | reverse) [the | that | my] cancellation | reinstate | order restored",
    Ask("address"): "(what | which) [is] [the | my] [shipping | delivery] address",
    Ask("sending"): """(return | shipping | prepaid) label | return address
        | where (do | should | can) i (send | ship)""",
}
# These count only in a question.
_QUESTIONS: dict[Command, str] = {
    Ask("window"): """how long | how many days | deadline | window | policy | (until | by) when
        | still (return | time) | returnable | eligible | what can i return | expire | expires""",
    Ask("fees"): """[restocking] (fee | fees) | restocking | shipping | postage | free | deduct | deducted
        | (cost | pay | charge | charged) (me | to | for returning) | full (refund | amount)
        | how much (would | will | do) i get""",
    Ask("payout"): """(when | how soon | how) (will | do | would | can) i (get | see | receive | be)
        [(the | my) money] | (which | what) card | how long (will | does | until | till | before | for)
        | where (will | does | would) (the | my | it) | when (will | does) (the | my) <refund>
        | get (the | my) <refund> (within | by)
        | original payment | (to | on) my card | how long (do | does) [a | the] (refund | refunds) take
        | (when | how) (are | is | do) [the | a] (refund | refunds) (paid | issued | processed | made)
        | (when | how) do you (refund | pay)""",
    Ask("sending"): """label | how (do | should | can) i (send | ship) | (have | need) to (send | ship)
        | drop [it] off""",
    TrackOrder(): """when (will | does | is | was | did) (it | my order | the order | my package)
        [arrive | come | ship | get here]
        | delivered | shipped | where is it""",
}
# The desk has no job for these. They give the nearest answer, and are never sure: a user's job may fit.
_FALLBACKS: dict[Command, str] = {
    Ask("exchange"): """exchange | exchanged | swap | replace | replaced | replacement | repair | repaired
        | send [me] (a new | another | new)""",
    Ask("credit"): "store credit | shop credit | voucher",
    Ask("order"): "cancel (my | the | this) (order | package | parcel | delivery)",
}
REQUESTS, QUESTIONS, FALLBACKS = (Grammar(rules, _TERMS) for rules in (_REQUESTS, _QUESTIONS, _FALLBACKS))

# Both together say that fewer came than were bought: "only 1 base layer was in the box".
FEWER = Grammar(
    {True: "(only | just) (one | two | three | 1 | 2 | 3 | 4 | half) | (got | received) (one | 1)"}
)
ARRIVED = Grammar(
    {
        True: """arrived | came | showed up | turned up | delivered | inside | in the (box | package | parcel)
            | (paid for | ordered | bought) (two | three | four | 2 | 3 | 4)"""
    }
)

CHANGES: Grammar[Change] = Grammar(
    {
        Change.CANCEL_ORDER: """(cancel | cancelling | canceling | call off | void)
            [my | the | this | that | our] [whole | entire] (order | purchase | package | parcel | delivery)
            | order cancellation""",
        Change.CANCEL: "cancel | if i (cancelled | canceled)",
        Change.REMOVE: "(off | off of | from | out of) (my | the | this | our) order",
        Change.EXCHANGE: """exchange | exchanges | exchanged | swap | swapped | replace | replaced
            | replacement | send [me | us] (a new | another | new | the right | the correct)
            (one | ones | pair | size | item)""",
        Change.EDIT: """(change | modify | edit | amend | update) (my | the | this | an)
            (order | item | items) | (change | switch) [the | my] (size | colour | color)
            | (different | another) (size | colour | color) | (like | want | need | get) a new (one | pair)
            | (like | want | need | prefer) a (bigger | larger | smaller | brighter | shorter | longer)""",
        Change.CHANGE: "change | changed (to | for) | switch | upgrade",
        Change.ADDRESS: """(change | update | edit | correct | fix | wrong | incorrect | new | different)
            [the | my | our] [shipping | delivery] address
            | [shipping | delivery] address (is wrong | change)
            | (send | ship | deliver | redirect) (it | them | (my | the) (order | parcel | package))
            (somewhere else | elsewhere | to (another | a different | a new | my new | our new) address
            | to my (office | work))""",
        Change.STATUS: """(where is | how is | status of | update on | news on | waiting (for | on)
            | (check | checking) on) (my | the) (exchange | swap | replacement) | exchange status""",
        Change.WITHDRAW: """(cancel | withdraw | undo | call off) [my | the | that | this]
            (exchange | swap | replacement | change)""",
    }
)
# Questions that a sum or the product list answers.
FIGURES = Grammar(
    {
        "sum": "how much | total | altogether | add up | sum | refund amount",
        "variants": """options | variants | versions | prices
            | (what [is] | price of | is (that | this | it)) [the | your] cheapest""",
    }
)
# What describes an order: its stage, or which of several are meant.
ORDERS = Grammar(
    {
        "open": "pending | unshipped | just (ordered | bought | placed)",
        "delivered": "received | delivered",
        "cancelled": "cancelled order | was cancelled",
        "latest": "most (recent | recently) | latest | (last | recent) order",
        "other": "(other | another) (order | pending order)",
        "every": """(all | both | every) [of] [my | the] [other] [pending | delivered] (orders | ones | order)
            | all [of] (my | the) pending | (all | both) of them | different orders | other pending orders""",
    }
)
RANKS = Grammar(
    {1: "(more | most) expensive | pricier | priciest", -1: "cheaper | cheapest | (less | least) expensive"}
)
# Each is keyed by a word that the order's own method would have.
WAYS_TO_PAY = Grammar(
    {word: word for word in ("paypal", "visa", "mastercard", "amex")}
    | {"credit": "credit card", "gift": "gift card | giftcard", "debit": "debit card"}
    | {
        "original": "original (payment | method)",
        "other": "(other | another | different) [order] (card | payment)",
    }
)
# True where the customer's own address is to be changed, and False where it is only the new one's source.
OWN_ACCOUNT = Grammar(
    {
        True: "(default | account | user) address | my default | address on my account",
        False: "to my (default | account) [_] [address]",
    }
)
SWAP_WORDS = word_set(
    """order from into instead size sizes color colour version other another different same new up down bigger
    smaller larger pair rather prefer can could"""
)

# A no to "Is there anything else?" is True, and the courtesy around it is False.
NOTHING_MORE = Grammar(
    {
        True: """no | nope | nah | not (today | right now | at the moment) | nothing [else | more]
            | (that | this) (is | was | will be | should be) (it | all | everything) [for (now | today)]
            | (i am | we are | all) (good | set | done | fine) | that (does | will do) it""",
        False: """thanks | thank you [so much | very much] | cheers | ok | okay | great | perfect
            | i think | bye""",
    }
)

DETERMINERS = word_set("the my our a an this that these those your his her both all")
CONTENT = word_set("fine good correct right accurate great perfect")
# The only words that a sure reading may pass over. None of them can ask for anything.
FILLER = word_set(
    """i we you me us my our the a an this that these those it its they them there is are was were am be been
    has have had do does did will would like want wanted need wish to for of on in at with and but so because
    since as please pls kindly hi hello hey thanks thank ok okay oh well sorry actually unfortunately really
    very way too quite bit little much far totally completely badly slightly simply anymore now arrived came
    got get received bought ordered arrival item items thing things product one ones something stuff number
    reason start make request process decided think , . ; : ! ? ( ) - / # & ' " ..."""
) | {"\n"}
QUESTION_WORDS = word_set("what when where how which why can could should any still your long")
# Words that ask for nothing, around an order's id and its secret.
SMALL_TALK = word_set(
    """hi hello hey there good morning afternoon evening thanks thank you please ok okay sure yes yeah oh
    oops sorry so and or with for on of to in at about is are was it its this that here my the a an i am
    have need want would like some help question recent order orders number id ref reference email e mail
    address zip postal post code postcode zipcode used use under placed made try actually meant again file
    account purchase regarding details can could me find look up check verify"""
)
# Common words, which are never taken for the name of an item or for an id.
PLAIN = (
    SMALL_TALK
    | DETERMINERS
    | word_set(
        """we us they them he she him their be been being were has had do does did will shall let get got
        go going came come comes arrived arrive received bought ordered purchased sent shipped delivered
        turned out from by as but because since though when after then than not no nor never now still too
        very way really quite bit little much far lot totally completely badly slightly simply all any
        anymore more longer one ones two item items thing things product products something anything stuff
        unit units pair pairs piece pieces back wish start make open process initiate request issue full
        asap today unfortunately reason x size sizes new arrival kind sort well which what how if last
        other day days week weeks ago paid pay cost only just remaining each up off over into per via were
        also instead pending unshipped less most expensive cheaper pricier""",
    )
)
# What is wrong may be a part or a quality of an item, which the order does not list.
PARTS = word_set(
    """zip zipper seam seams sleeve sleeves strap straps screen display glass lens lid handle button buttons
    battery sole soles heel fabric material stitching buckle cord cable frame switch motor hood pocket collar
    waist band lining leg legs wheel bulb"""
)
PARTS_AND_QUALITIES = PARTS | word_set(
    """case fit size sizing color colour quality box packaging package parcel front side top bottom price
    money amount tag tags feel style texture smell taste cut design pattern shape weight sound"""
)
# Other words for the last word of a name.
SYNONYMS = (
    word_set("jacket coat raincoat parka anorak"),
    word_set("backpack rucksack pack bag"),
    word_set("shoes sneakers trainers runners boots"),
    word_set("beanie hat cap toque"),
    word_set("lantern lamp light torch"),
    word_set("shirt tee top"),
    word_set("sweater jumper pullover hoodie sweatshirt"),
    word_set("pants trousers jeans"),
    word_set("headphones earbuds earphones headset"),
    word_set("bicycle bike"),
    word_set("laptop computer"),
    word_set("mug cup"),
    word_set("luggage suitcase"),
    word_set("sofa couch"),
)
