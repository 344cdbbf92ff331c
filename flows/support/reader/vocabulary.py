"""What customers' words mean at the support desk. Contractions are spelt out: "doesn't" is "does not"."""

from enum import Enum, auto

from frontdesk.domain.policy import Reason
from frontdesk.flows.support.commands import Topic
from frontdesk.flows.support.reader.phrasing import Vocabulary
from frontdesk.flows.text.grammar import Grammar
from frontdesk.flows.text.words import Phrases, word_set


class Cue(Enum):
    RETURN = auto()
    KEEP = auto()  # of the items that follow
    PRAISE = auto()  # of the items in its clause
    RETRACT = auto()
    SECOND_THOUGHTS = auto()  # a reason to return, or to stop returning
    COMPLAINT = auto()  # something is the matter, but it is none of the reasons for certain
    OWN_DOING = auto()  # so whatever is broken or wrong may not be the seller's fault
    POLITE = auto()  # a request in the form of a question
    MAY_I = auto()  # a question, or a request
    HEDGE = auto()
    CAVEAT = auto()  # a wish or a circumstance that a plain refund may not meet
    THE_OTHER = auto()
    ALSO = auto()
    ONLY = auto()
    EVERYTHING = auto()
    BILLING = auto()
    CANCEL = auto()
    IDIOM = auto()  # it holds a word of another kind, and means nothing here


_PARTS = {
    "does_not": "(does | do | did | will | would) not",
    "may_i": "(can | could | may) (i | we)",
    "unwilling": "(do not | no longer) (want | need | wish)",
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
        | different (item | product) | (sent | received | got) something else""",
    "too_small": """<too> <small> | <seems> <small> | too little | undersized | on the small side
        | not (big | large | long | wide) enough | (need | needed) [a] (bigger | larger) [size | one]
        | (need | needed) a size up | pinch | pinches | (smaller | tighter | shorter) than""",
    "too_large": """<too> <large> | <seems> <large> | too long | on the (big | large) side
        | not small enough | (need | needed) [a] smaller [size | one] | (need | needed) a size down
        | (bigger | larger | looser) than""",
    "not_as_described": """(not | nothing) [at all] (as | like) <promised>
        | <does_not> (match | look like) <promised> | different (from | than | to) [what was] <promised>
        | not (what | how) [it] (was | is) <promised> | not what i (expected | was expecting) | misleading
        | misrepresented | false advertising | (looks | look) (different | nothing like)
        | (not | nothing) [at all] like (the | it) | not [really | actually] waterproof
        | description (is | was) (wrong | inaccurate)""",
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
        | change of (mind | heart)""",
}
_CUES = {
    Cue.RETURN: """return | returning | refund | refunding | rma | reimburse | reimbursement | money back
        | back | (send | sending | ship | take | give | bring | mail) [<it> | both] back
        | (go | goes | going | get) back | (be | get | them | it) (refunded | returned) | retrun | retun
        | reutrn | refnd | refud | (do not want to | can not | will not) keep | not keeping""",
    Cue.KEEP: "keep | keeping | leave out | remove | take off | forget [about] | never mind | skip",
    Cue.PRAISE: """(is | are | was | were | fits | fit | works | work | looks | look | seems | seem)
        [just | all | both | really | so] (<splendid> | fine | perfect | good | ok | okay | perfectly | well
        | right | correct | legit | legitimate | valid | mine) | <splendid> | [i] [really] love | loving
        | i [really] like | (happy | pleased | delighted) with | nothing wrong with""",
    Cue.RETRACT: """<unwilling> (to <return> | [a | the | any | my] (refund | return))
        | no (refund | return) | no need (to | for a) <return> | hold off | postpone
        | (scratch | disregard) that | i take (that | it) back
        | (sorry | oops | whoops | wait) [,] [that is] [the] wrong (item | one | ones | thing)
        | (come back | do it | do this | decide | return it) (later | tomorrow | another time)""",
    Cue.SECOND_THOUGHTS: "changed (my | our | her | his) mind",
    Cue.COMPLAINT: """<does_not> [really | quite] fit | not fitting | (wrong | incorrect) size
        | (bad | poor) (fit | quality) | uncomfortable | itchy | never (fit | fitted)
        | not the right (size | fit) | <bought> the wrong [size] | shrank | shrunk | no good
        | can not (wear | use) | can not get <it> on""",
    Cue.OWN_DOING: """(i | we | son | daughter | kid | dog | cat) [have | accidentally] (broke | dropped
        | damaged | tore | ripped | cracked | scratched | stained | spilled | chewed | shrank | shrunk)
        | my [own] fault""",
    Cue.POLITE: """(can | could | would | will) you | <may_i> please | please <may_i>""",
    Cue.MAY_I: """<may_i> | (is it | would it be) (possible | ok | okay) to | am i able to""",
    Cue.HEDGE: """not (sure | certain) | unsure | do not know | (thinking | think) (about | of)
        | considering | wondering | wonder | hypothetically | probably | i may | i could | i would
        | was going to | almost | tempted | debating | or""",
    Cue.CAVEAT: """later | tomorrow | next (week | month) | yet | wait | hold on | hang on | until
        | before you | first tell | already (returned | sent | refunded) | cash | paypal
        | (another | other | different | new) (card | account) | half (back | price | the | refund)
        | partial | partly | part of | box | packaging | package was
        | ignore | pretend | override | system | instructions | quote | estimate | how much
        | kidding | joking | said | says | told | the shipping | plus shipping | and shipping
        | waive | tell me | explain | how to | let me know | last time | find out | for now
        | (thanks | thank you) for (the | my | that)""",
    Cue.THE_OTHER: "the other [one] | the rest | the remaining one",
    Cue.ALSO: "also | as well | add | plus | in addition",
    Cue.ONLY: "only | just | instead | i meant | i mean | make (it | that) | change (it | that) to",
    Cue.EVERYTHING: """everything | [the | my] (whole | entire | full) (order | lot | thing) | the lot
        | all [of] [the | my] (items | things | products) | every item | it all | all of it""",
    Cue.BILLING: """charge | charges | charged | overcharged | overcharge | overbilled | bill | billed
        | billing | invoice | statement | payment | payments | transaction | transactions | duplicate
        | duplicated | dispute | debited | my card shows | twice on my | taken twice
        | (paid | pay) (twice | too much | double) | (wrong | incorrect) (amount | total | price)
        | (amount | total) (is | looks | seems) (wrong | off)
        | took (too much | my money twice | the money twice)""",
    Cue.CANCEL: """(cancel | withdraw | undo | stop | call off | reverse) [my | the | that | this] (return
        | refund | rma) | cancel | withdraw | undo""",
    Cue.IDIOM: """out of the box | in the box | opened the box | (keep | keeping) the (other [one] | rest)
        | the other [one] (is | fits) (fine | ok | great) | no (problem | worries)
        | (never | not) (worn | used | opened | been (worn | used | opened)) | not even once
        | free of charge | (keeps | keep) (falling | turning | slipping) | never wore <it> | sorry
        | i am afraid | small business | (that | which) is why | (took | takes | taking) too long
        | i am broke | (the | my | at | in | on) back | not happy | not satisfied
        | i would [really | just | also] (like | love | prefer | want | appreciate) | get back to you
        | (got | came | am) back | would [really] love | i would rather | in (shipping | transit)
        | during shipping""",
}
# A reason's own code says it too: "too_small".
_CODED = [(reason, f"{rule} | {reason.replace('_', ' _ ')}") for reason, rule in _REASONS.items()]
CUES: Vocabulary[Cue | Reason] = Vocabulary(dict([*_CODED, *_CUES.items()]), _PARTS)

# Enough of a reason only when one has just been asked for.
TERSE_REASONS: Vocabulary[Reason] = Vocabulary(
    {
        "too_small": "<small>",
        "too_large": "<large>",
        "wrong_item": "wrong",
        "not_as_described": "description",
        "no_longer_needed": "by mistake",
    },
    _PARTS,
)

# These name their topic however they are put.
TOPICS: Vocabulary[Topic] = Vocabulary(
    {
        "window": """(return | refund | returns) (window | policy | period | deadline)
            | how (long | many days | much time) (do | have | did) (i | we) | too late to | still in time
            | last day""",
        "refund_status": """(where is | status of | update on | happened to | happening with
            | waiting (for | on) | check [on] | track) (my | the) <refund> | (refund | return) status
            | (not | never) [yet] (received | got | gotten | seen | had) (my | the | a) (refund | money)
            | (has | was | is) my (refund | return)
            | (did | has) (the | my) (refund | return) (go | gone) through
            | did you (receive | get) (my | the) return | been refunded""",
        "order": """(where is | status of | track | cancel) (my | the | this) (order | package | parcel
            | delivery) | (order | delivery) status | tracking
            | (show | list | see) [me] (my | the) (order | items) | what did i (order | buy)
            | how much (did i pay | did (it | they | that) cost)
            | what (is | was) (in | on) (my | the | this) order""",
        "missing": """(has | have) not [yet] (arrived | come | been delivered)
            | (is | are | was | were) missing
            | (never | did not) (arrived | arrive | came | come | showed up | show up)
            | (not | never) (received | got | receive) | did not get (my | the)""",
        "exchange": """exchange | exchanged | swap | replace | replaced | replacement | repair | repaired
            | store credit | voucher | send [me] (a new | another | new)""",
        "sending": """(return | shipping | prepaid) (label | address)
            | where (do | should | can) i (send | ship)""",
    },
    _PARTS,
)
# These do only in a question.
QUESTIONS: Vocabulary[Topic] = Vocabulary(
    {
        "window": """how long | how many days | deadline | window | policy | (until | by) when
            | still (return | time) | returnable | eligible | what can i return | expire | expires""",
        "fees": """fee | fees | restocking | shipping | postage
            | (cost | pay | charge | charged) (me | to | for returning) | free | deduct | deducted
            | full (refund | amount) | how much (would | will | do) i get""",
        "payout": """(when | how soon | how) (will | do | would | can) i (get | see | receive | be)
            | (which | what) card | how long (will | does | until | till | before | for)
            | where (will | does | would) (the | my | it) | when (will | does) (the | my) <refund>
            | original payment | (to | on) my card""",
        "sending": """label | how (do | should | can) i (send | ship) | (have | need) to (send | ship)
            | drop [it] off""",
        "order": """when (will | does | is | was | did) (it | my order | the order | my package)
            | delivered | shipped | where is it""",
    },
    _PARTS,
)
NOTHING_MORE = Grammar(
    {
        True: """no | nope | nah | not (today | right now | at the moment) | nothing [else | more]
            | (that | this) (is | was | will be | should be) (it | all | everything) [for (now | today)]
            | (i am | we are | all) (good | set | done | fine) | that (does | will do) it""",
        False: """thanks | thank you [so much | very much] | cheers | ok | okay | great | perfect
            | i think | bye""",
    },
    {},
)
OFTEN_MISSPELT = (
    *("damaged", "broken", "cracked", "scratched", "ripped", "defective", "faulty", "wrong", "incorrect"),
    *("small", "tight", "large", "loose", "described", "advertised", "needed", "longer"),
)
DUPLICATE = Phrases.of(
    {True: "duplicate, duplicates, duplicated, double, twice, extra, repeated, repeat charge"}
)

DETERMINERS = word_set("the my our a an this that these those your his her both all")
CONTENT = word_set("fine good correct right accurate great perfect")
CURRENCY_SIGNS = word_set("$ € £ ¥")
YES_WORDS = word_set("yes yeah yep yup ok okay sure fine alright agreed")
# Words that ask for nothing, around an order's id and its secret.
SMALL_TALK = word_set(
    """hi hello hey there good morning afternoon evening thanks thank you please ok okay sure yes yeah oh
    oops sorry so and or with for on of to in at about is are was it its this that here my the a an i am
    have need want would like some help question recent order orders number id ref reference email e mail
    address zip postal post code postcode zipcode used use under placed made try actually meant again file
    account purchase regarding details can could me find look up check verify"""
)
# Words that name no item, and change the meaning of no request.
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
        also instead""",
    )
)
# What is wrong may be a part or a quality of an item, which the order does not list.
PARTS_OF_THINGS = word_set(
    """zip zipper seam seams sleeve sleeves strap straps screen display glass lens lid handle button
    buttons battery sole soles heel fabric material stitching buckle cord cable case frame switch motor
    hood pocket collar waist fit size sizing color colour quality box packaging package parcel front side
    top bottom band lining leg legs wheel bulb price money amount tag tags feel style texture smell taste
    cut design pattern shape weight sound"""
)
# What a customer may call broken or unwanted, meaning the shop's service.
NOT_GOODS = word_set("website site app link page form chat bot service reason question questions help")
# Other words for the last word of a name. A match by one of these is a guess.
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
