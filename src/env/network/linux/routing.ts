// Sets up a new network namespace so that every TCP connection that would leave it arrives at one socket instead.
// The names of constants are those of linux/rtnetlink.h and linux/netfilter/nf_tables.h.
import { attribute, FAMILIES, FLAGS, message, request, u16, u32 } from "./netlink.ts";
import { systemCall } from "./system-calls.ts";

export type IpVersion = 4 | 6;

const LOOPBACK_INDEX = 1;
const LOOPBACK = { 4: Buffer.of(127, 0, 0, 1), 6: Buffer.concat([Buffer.alloc(15), Buffer.of(1)]) };

/** The last of the range that the name server gives out. */
const OWN_ADDRESS = Buffer.of(198, 19, 255, 254);
const RTM_NEWLINK = 16;

const link = (index: number, flags = 0): Buffer => Buffer.concat([u16(0, 0), u32(index, flags, flags)]);

/** `ip link set lo up` */
export function raise(index = LOOPBACK_INDEX): void {
  const IFF_UP = 1;
  request("route", message(RTM_NEWLINK, FLAGS.ack, link(index, IFF_UP)));
}

/** A pair of interfaces that lead nowhere. Without one that has an address, Yarn and Chromium think they are offline. */
export function addInterface(): void {
  const [IFLA_LINKINFO, IFLA_INFO_KIND, IFLA_INFO_DATA, VETH_INFO_PEER] = [18, 1, 2, 1];
  const [RTM_NEWADDR, IFA_LOCAL] = [20, 2];
  const [index, peer] = [100, 101];
  const kind = attribute(IFLA_INFO_KIND, Buffer.from("veth"));
  const details = attribute(IFLA_LINKINFO, kind, attribute(IFLA_INFO_DATA, attribute(VETH_INFO_PEER, link(peer))));
  request("route", message(RTM_NEWLINK, FLAGS.ack | FLAGS.create, link(index), details));
  for (const one of [index, peer]) raise(one);
  const address = [Buffer.of(FAMILIES[4], 32, 0, 0), u32(index), attribute(IFA_LOCAL, OWN_ADDRESS)];
  request("route", message(RTM_NEWADDR, FLAGS.ack | FLAGS.create, ...address));
}

/** `ip route add local default dev lo src 127.0.0.1` */
export function routeAllToLoopback(version: IpVersion): void {
  const [RTM_NEWROUTE, RT_TABLE_MAIN, RTPROT_BOOT, RT_SCOPE_HOST, RTN_LOCAL] = [24, 254, 3, 254, 2];
  const [RTA_OIF, RTA_PREFSRC] = [4, 7];
  const route = Buffer.of(FAMILIES[version], 0, 0, 0, RT_TABLE_MAIN, RTPROT_BOOT, RT_SCOPE_HOST, RTN_LOCAL, 0, 0, 0, 0);
  const attributes = [attribute(RTA_OIF, u32(LOOPBACK_INDEX)), attribute(RTA_PREFSRC, LOOPBACK[version])];
  request("route", message(RTM_NEWROUTE, FLAGS.ack | FLAGS.create, route, ...attributes));
}

/** Lets a listening socket accept connections that are addressed to others. */
export function makeTransparent(descriptor: number): void {
  const [SOL_IP, IP_TRANSPARENT] = [0, 19];
  systemCall("setsockopt", descriptor, SOL_IP, IP_TRANSPARENT, u32(1), 4);
}

/**
 * For the connections that a listening socket accepts. A system whose default is BBR would pace them with timers, which
 * only costs time on a link that loses nothing. Every kernel has Reno, and lets anyone choose it.
 */
export function sendUnpaced(descriptor: number): void {
  const [SOL_TCP, TCP_CONGESTION] = [6, 13];
  const name = Buffer.from("reno");
  systemCall("setsockopt", descriptor, SOL_TCP, TCP_CONGESTION, name, name.length);
}

/** An attribute of nftables. Its number is its place among the values, from 1. */
type Value = string | number | Buffer | Value[] | undefined;

function attributes(values: Value[]): Buffer[] {
  const NLA_F_NESTED = 0x8000;
  return values.flatMap((value, index) => {
    if (value === undefined) return [];
    if (Array.isArray(value)) return attribute(NLA_F_NESTED | (index + 1), ...attributes(value));
    if (typeof value === "string") return attribute(index + 1, Buffer.from(`${value}\0`));
    return attribute(index + 1, typeof value === "number" ? u32(value).swap32() : value);
  });
}

/** In a prerouting chain: `meta l4proto tcp ip daddr != 127.0.0.0/8 ip daddr != OWN_ADDRESS tproxy to :PORT` */
export function divertTcp(version: IpVersion, port: number): void {
  const [BATCH_BEGIN, BATCH_END, SUBSYS_NFTABLES, NEWTABLE, NEWCHAIN, NEWRULE] = [16, 17, 10, 0, 3, 6];
  const [REGISTER, META_L4PROTO, EQUAL, NOT_EQUAL, NETWORK_HEADER, TCP, PRE_ROUTING] = [1, 16, 0, 1, 1, 6, 0];
  const family = FAMILIES[version];
  const [destinationOffset, own] = version === 4 ? [16, [Buffer.of(127), OWN_ADDRESS]] : [24, [LOOPBACK[6]]];
  const expressions: Value[] = [
    ["meta", [REGISTER, META_L4PROTO]],
    ["cmp", [REGISTER, EQUAL, [Buffer.of(TCP)]]],
    ...own.flatMap((prefix) => [
      ["payload", [REGISTER, NETWORK_HEADER, destinationOffset, prefix.length]],
      ["cmp", [REGISTER, NOT_EQUAL, [prefix]]],
    ]),
    ["immediate", [REGISTER, [u16(port).swap16()]]],
    ["tproxy", [family, undefined, REGISTER]],
  ];
  const rule = Buffer.concat(expressions.flatMap((expression) => attributes([expression])));
  const create = (type: number, values: Value[], flags = 0): Buffer =>
    message((SUBSYS_NFTABLES << 8) | type, FLAGS.create | flags, Buffer.of(family, 0, 0, 0), ...attributes(values));
  const batch = Buffer.of(0, 0, 0, SUBSYS_NFTABLES);
  request(
    "netfilter",
    message(BATCH_BEGIN, 0, batch),
    create(NEWTABLE, ["rein"]),
    create(NEWCHAIN, ["rein", undefined, "divert", [PRE_ROUTING, 0]]),
    create(NEWRULE, ["rein", "divert", undefined, rule], FLAGS.ack),
    message(BATCH_END, 0, batch),
  );
}
