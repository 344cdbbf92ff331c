BEGIN TRANSACTION;
CREATE TABLE desk_answers (
        key TEXT NOT NULL, action TEXT NOT NULL, answer TEXT NOT NULL, PRIMARY KEY (key, action));
INSERT INTO "desk_answers" VALUES('k1','refund','{"type":"Return","id":"RMA-336955","status":"in_review","opened":"2027-07-15","verdict":{"decision":"approve","refund":[6000,"USD"],"codes":["staff_review"],"order":"A-1","policy":"standard","lines":[{"line":"L1","name":"Item L1","reason":"too_small","quantity":3,"after":0,"goods":[6000,"USD"],"tax":[0,"USD"],"fee":[0,"USD"],"sellers_fault":false}],"denied":[],"shipping":[0,"USD"],"payouts":[{"charge":"C1","method":"gift card","amount":[2500,"USD"]},{"charge":"C2","method":"visa 4242","amount":[3500,"USD"]}],"needs_review":true,"paid_on_receipt":true,"send_within_days":null,"review_above":[5000,"USD"]},"lines":[{"line":"L1","name":"Item L1","reason":"too_small","quantity":3,"after":0,"goods":[6000,"USD"],"tax":[0,"USD"],"fee":[0,"USD"],"sellers_fault":false}],"amount":[6000,"USD"],"payouts":[{"charge":"C1","method":"gift card","amount":[2500,"USD"]},{"charge":"C2","method":"visa 4242","amount":[3500,"USD"]}],"send_by":null,"unmatched":false,"cuts":[]}');
INSERT INTO "desk_answers" VALUES('RMA-336955:authorised','staff','{"type":"Return","id":"RMA-336955","status":"authorised","opened":"2027-07-15","verdict":{"decision":"approve","refund":[6000,"USD"],"codes":["staff_review"],"order":"A-1","policy":"standard","lines":[{"line":"L1","name":"Item L1","reason":"too_small","quantity":3,"after":0,"goods":[6000,"USD"],"tax":[0,"USD"],"fee":[0,"USD"],"sellers_fault":false}],"denied":[],"shipping":[0,"USD"],"payouts":[{"charge":"C1","method":"gift card","amount":[2500,"USD"]},{"charge":"C2","method":"visa 4242","amount":[3500,"USD"]}],"needs_review":true,"paid_on_receipt":true,"send_within_days":null,"review_above":[5000,"USD"]},"lines":[{"line":"L1","name":"Item L1","reason":"too_small","quantity":3,"after":0,"goods":[6000,"USD"],"tax":[0,"USD"],"fee":[0,"USD"],"sellers_fault":false}],"amount":[3500,"USD"],"payouts":[{"charge":"C2","method":"visa 4242","amount":[3500,"USD"]}],"send_by":null,"unmatched":false,"cuts":["capped_at_paid"]}');
CREATE TABLE desk_attempts (key TEXT PRIMARY KEY, allowed INTEGER NOT NULL, ends BIGINT NOT NULL);
CREATE TABLE desk_bookings (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, at BIGINT NOT NULL, body TEXT NOT NULL);
CREATE TABLE desk_exchanges (
        seq INTEGER PRIMARY KEY, flow TEXT NOT NULL, session TEXT NOT NULL, version BIGINT NOT NULL, message_id TEXT,
        at BIGINT NOT NULL, text TEXT NOT NULL, reply TEXT NOT NULL);
INSERT INTO "desk_exchanges" VALUES(1,'support','k1',1,'m1',1815652800000000,'hello','{"text": "Welcome."}');
CREATE TABLE desk_facts (name TEXT PRIMARY KEY, value TEXT);
INSERT INTO "desk_facts" VALUES('schema','1');
INSERT INTO "desk_facts" VALUES('orders','tuesday');
INSERT INTO "desk_facts" VALUES('loaded d618fb157a4b382e92fcd4a830c5fa8a','');
CREATE TABLE desk_lockouts (subject TEXT PRIMARY KEY, failures INTEGER NOT NULL, ends BIGINT NOT NULL);
CREATE TABLE desk_nights (
        night INTEGER NOT NULL, hotel TEXT NOT NULL, pool TEXT NOT NULL, taken INTEGER NOT NULL,
        PRIMARY KEY (night, hotel, pool));
CREATE TABLE desk_orders (order_key TEXT PRIMARY KEY, body TEXT NOT NULL);
INSERT INTO "desk_orders" VALUES('a1','{"id":"A-1","currency":"USD","placed":"2027-07-01","lines":[{"id":"L1","name":"Item L1","quantity":3,"unit_price":[2000,"USD"],"category":null,"discount":[0,"USD"],"tax":[0,"USD"],"opened":false,"final_sale":false,"returned":0,"options":[],"return_ids":[],"delivered":"2027-07-15"}],"payments":[{"id":"C2","kind":"charge","amount":[3500,"USD"],"method":"visa 4242","status":"succeeded","reverses":null}],"delivered":"2027-07-05","email":null,"postal_code":null,"shipping":[0,"USD"],"shipping_refunded":false,"discount":[0,"USD"],"prices_include_tax":false,"tip":[200,"USD"],"returns_estimated":false}');
CREATE TABLE desk_outbox (
        id TEXT PRIMARY KEY, entry TEXT NOT NULL, attempts INTEGER NOT NULL, due BIGINT, error TEXT);
INSERT INTO "desk_outbox" VALUES('evt_6ab9f1eb8f7d3388f4f9d586f66e99fd','k1',0,0,NULL);
INSERT INTO "desk_outbox" VALUES('evt_da5a0113b27cd61f3adfae5cc7034639','RMA-336955:authorised',0,0,NULL);
CREATE TABLE desk_returns (
        seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, order_key TEXT NOT NULL, status TEXT NOT NULL,
        baseline TEXT NOT NULL, body TEXT NOT NULL);
INSERT INTO "desk_returns" VALUES(1,'RMA-336955','a1','authorised','{"returned":{"L1":0},"others":{"L1":0},"refunds":[],"amounts":{},"lines":[{"id":"L1","name":"Item L1","options":[],"price":[2000,"USD"]}],"seen":[],"shipping_refunded":false}','{"id":"RMA-336955","status":"authorised","opened":"2027-07-15","verdict":{"decision":"approve","refund":[6000,"USD"],"codes":["staff_review"],"order":"A-1","policy":"standard","lines":[{"line":"L1","name":"Item L1","reason":"too_small","quantity":3,"after":0,"goods":[6000,"USD"],"tax":[0,"USD"],"fee":[0,"USD"],"sellers_fault":false}],"denied":[],"shipping":[0,"USD"],"payouts":[{"charge":"C1","method":"gift card","amount":[2500,"USD"]},{"charge":"C2","method":"visa 4242","amount":[3500,"USD"]}],"needs_review":true,"paid_on_receipt":true,"send_within_days":null,"review_above":[5000,"USD"]},"lines":[{"line":"L1","name":"Item L1","reason":"too_small","quantity":3,"after":0,"goods":[6000,"USD"],"tax":[0,"USD"],"fee":[0,"USD"],"sellers_fault":false}],"amount":[3500,"USD"],"payouts":[{"charge":"C2","method":"visa 4242","amount":[3500,"USD"]}],"send_by":null,"unmatched":false,"cuts":["capped_at_paid"]}');
CREATE TABLE desk_sessions (
        flow TEXT NOT NULL, session TEXT NOT NULL, incarnation TEXT NOT NULL, version BIGINT NOT NULL,
        data TEXT NOT NULL, at BIGINT NOT NULL, pending INTEGER NOT NULL, PRIMARY KEY (flow, session));
INSERT INTO "desk_sessions" VALUES('support','k1','first',1,'{}',1815652800000000,0);
CREATE TABLE desk_tickets (
        seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, open_topic TEXT UNIQUE, body TEXT NOT NULL);
CREATE TABLE desk_trail (
        seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, at BIGINT NOT NULL, event TEXT NOT NULL,
        subject TEXT NOT NULL, detail TEXT NOT NULL, flow TEXT, session TEXT);
INSERT INTO "desk_trail" VALUES(1,'k1',1815652800000000,'refund.in_review','RMA-336955','{}','support','k1');
INSERT INTO "desk_trail" VALUES(2,'RMA-336955:authorised',1815652800000000,'refund.authorised','RMA-336955','{"was":"in_review","by":null,"note":null,"amount":"35.00","units":{"L1":3},"cuts":["capped_at_paid"]}',NULL,NULL);
CREATE INDEX desk_sessions_pending ON desk_sessions (flow) WHERE pending = 1;
CREATE INDEX desk_exchanges_session ON desk_exchanges (flow, session, message_id);
CREATE INDEX desk_trail_subject ON desk_trail (subject);
CREATE INDEX desk_trail_session ON desk_trail (flow, session);
CREATE TRIGGER desk_trail_no_update BEFORE UPDATE ON desk_trail
        BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER desk_trail_no_delete BEFORE DELETE ON desk_trail
        BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE INDEX desk_returns_order ON desk_returns (order_key);
CREATE INDEX desk_returns_status ON desk_returns (status);
COMMIT;
