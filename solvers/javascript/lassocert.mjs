// The lassocert protocol for Node.js. Copy this file, and see example.mjs.
import { createInterface } from "node:readline";

// JSON has no NaN or infinity, so those travel as text.
const SPECIAL = new Map([["nan", NaN], ["inf", Infinity], ["-inf", -Infinity]]);
const decode = (key, value) => SPECIAL.get(value) ?? value;

function encode(key, value) {
  if (ArrayBuffer.isView(value)) return Array.from(value);
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

// `fit(X, y, lam, options)` returns { coef, intercept }, or a promise of it, and throws to refuse.
// X is a list of rows. `options` has the six options and `tol`; those not set are undefined.
export async function serve(description, fit) {
  const send = (message) => console.log(JSON.stringify(message, encode));
  send({ lassocert: 1, ...description });
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, X, y, lam, options, tol } = JSON.parse(line, decode);
    const given = Object.entries({ ...options, tol }).filter(([, value]) => value !== null);
    try {
      send({ reply_to: id, ...(await fit(X, y, lam, Object.fromEntries(given))) });
    } catch (error) {
      send({ reply_to: id, status: "refused", message: String(error) });
    }
  }
}
