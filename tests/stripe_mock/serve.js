// The package's own command listens on every address, and on a fixed port.
const server = require("stripe-stateful-mock").createExpressApp().listen(0, "127.0.0.1", () => {
  console.log(server.address().port);
});
