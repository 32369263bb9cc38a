// Preloaded into servers that would listen on every interface: it binds them to
// a free loopback port, and says which.
import net from "node:net";

const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (...args) {
  this.once("listening", () => console.error(`listening on http://127.0.0.1:${this.address().port}`));
  return listen.call(this, 0, "127.0.0.1", args.find((arg) => typeof arg === "function"));
};
