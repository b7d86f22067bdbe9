// Bluesky's reference servers in one process, kept to this machine. Started by .ci/bluesky.
import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";

// They have no option for the address to listen on, and look up any handle that is not their own.
const LOOPBACK = "127.0.0.1";
const { listen } = net.Server.prototype;
net.Server.prototype.listen = function (where, ...rest) {
  const options = typeof where === "object" ? where : { port: where };
  return listen.call(this, { ...options, host: LOOPBACK }, ...rest.filter((each) => typeof each === "function"));
};
const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...given) {
  const [options] = Array.isArray(given[0]) ? given[0] : net._normalizeArgs(given);
  if (options.path || ["localhost", LOOPBACK].includes(options.host ?? LOOPBACK)) return connect.apply(this, given);
  process.nextTick(() => this.destroy(new Error(`${options.host} is not on this machine`)));
  return this;
};
dns.setDefaultResultOrder("ipv4first");
dns.promises.resolveTxt = dns.promises.Resolver.prototype.resolveTxt = async () => [];
syncBuiltinESMExports();

const { TestNetwork } = await import("@atproto/dev-env");
await TestNetwork.create({
  dbPostgresSchema: "greenroom",
  pds: {
    port: Number(process.argv[2]),
    rateLimitsEnabled: true,
    rateLimitBypassKey: "stranger", // so that a test's strangers use up none of the character's limits
    jwtSecret: "loopback", // so that a benchmark can make a token that has expired
  },
});
console.log("ready");
