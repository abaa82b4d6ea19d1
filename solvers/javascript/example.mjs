// Coordinate descent in JavaScript.
//
//     lassocert check --command "node solvers/javascript/example.mjs"
import { serve } from "./lassocert.mjs";

const DEFAULT_TOL = 1e-14;
const MOST_SWEEPS = 100000;

function meanProduct(u, v) {
  let sum = 0;
  for (let i = 0; i < u.length; i++) sum += u[i] * v[i];
  return sum / u.length;
}

// Centred and with largest size 1, so that no square overflows.
function prepare(values, centre) {
  const first = centre ? values[0] : 0; // Shifting first makes a constant column exactly zero.
  const shift = centre ? values.reduce((sum, value) => sum + (value - first) / values.length, 0) : 0;
  const centred = Float64Array.from(values, (value) => value - first - shift);
  const unit = centred.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  const z = centred.map((value) => value / unit);
  return { z, unit, mean: first + shift, square: meanProduct(z, z) };
}

function fit(X, y, lam, { fit_intercept, positive, tol = DEFAULT_TOL }) {
  const finite = [...X.flat(), ...y, lam].every(Number.isFinite);
  if (!finite || lam < 0 || !X[0]?.length || y.length !== X.length) throw new RangeError("invalid input");
  const columns = X[0].map((_, j) => prepare(X.map((row) => row[j]), fit_intercept));
  const target = prepare(y, fit_intercept);
  const residual = target.z;
  const b = columns.map(() => 0);

  const enough = tol * target.square;
  let largest = Infinity;
  for (let sweep = 0; sweep < MOST_SWEEPS && largest > enough; sweep++) {
    largest = 0;
    columns.forEach(({ z, unit, square }, j) => {
      const pull = square * b[j] + meanProduct(z, residual);
      const shrunk = Math.max((positive ? pull : Math.abs(pull)) - lam / unit / target.unit, 0);
      const next = shrunk && (Math.sign(pull) * shrunk) / square;
      const step = next - b[j];
      for (let i = 0; step && i < z.length; i++) residual[i] -= step * z[i];
      b[j] = next;
      largest = Math.max(largest, square * step * step);
    });
  }

  const coef = b.map((value, j) => (value * target.unit) / columns[j].unit);
  const intercept = coef.reduce((sum, value, j) => sum - columns[j].mean * value, target.mean);
  if (![...coef, intercept].every(Number.isFinite)) throw new RangeError("the answer overflows");
  return { coef, intercept, warnings: largest > enough ? ["did not converge"] : [] };
}

await serve(
  {
    name: "JavaScript example",
    options: ["fit_intercept", "positive"],
    tolerances: { default: DEFAULT_TOL, tight: 1e-24 },
    promise: "scaled_step",
  },
  fit,
);
