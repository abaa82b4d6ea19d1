/* Coordinate descent in C.
 *
 *     cc -O2 solvers/c/example.c -o example -lm
 *     lassocert check --command ./example
 */
#include <math.h>

#include "lassocert.h"

#define DEFAULT_TOL 1e-14
#define MOST_SWEEPS 100000

typedef struct { double mean, unit, square; } scaling;

/* Copy every `stride`th value, centred and with largest size 1, so that no square overflows. */
static scaling prepare(const double *from, size_t stride, size_t n, bool centre, double *to) {
    scaling s = {0, 0, 0};
    double first = centre ? from[0] : 0; /* Shifting first makes a constant column exactly zero. */
    for (size_t i = 0; centre && i < n; i++) s.mean += (from[i * stride] - first) / n;
    for (size_t i = 0; i < n; i++) s.unit = fmax(s.unit, fabs(to[i] = from[i * stride] - first - s.mean));
    if (s.unit == 0) s.unit = 1;
    for (size_t i = 0; i < n; i++) to[i] /= s.unit, s.square += to[i] * to[i] / n;
    s.mean += first;
    return s;
}

static bool all_finite(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i])) return false;
    return true;
}

static void fit(const lasso_problem *q, lasso_answer *answer) {
    size_t n = q->n, p = q->p;
    if (!n || !p || !all_finite(q->X, n * p) || !all_finite(q->y, n) || !isfinite(q->lam) || q->lam < 0) {
        answer->refusal = "invalid input";
        return;
    }
    double *Z = malloc(n * p * sizeof *Z), *r = malloc(n * sizeof *r), *b = answer->coef;
    scaling *x = malloc(p * sizeof *x), y = prepare(q->y, 1, n, q->fit_intercept, r);
    for (size_t j = 0; j < p; j++) x[j] = prepare(q->X + j, p, n, q->fit_intercept, Z + j * n);

    double enough = (q->tol ? q->tol : DEFAULT_TOL) * y.square, largest = INFINITY;
    for (int sweep = 0; sweep < MOST_SWEEPS && largest > enough; sweep++) {
        largest = 0;
        for (size_t j = 0; j < p; j++) {
            if (x[j].square == 0) continue;
            double *z = Z + j * n, pull = x[j].square * b[j];
            for (size_t i = 0; i < n; i++) pull += z[i] * r[i] / n;
            double shrunk = fmax(fabs(pull) - q->lam / x[j].unit / y.unit, 0);
            double next = copysign(shrunk, pull) / x[j].square, step = next - b[j];
            for (size_t i = 0; step && i < n; i++) r[i] -= step * z[i];
            b[j] = next;
            largest = fmax(largest, x[j].square * step * step);
        }
    }
    if (largest > enough) answer->warning = "did not converge";

    answer->intercept = y.mean;
    for (size_t j = 0; j < p; j++) {
        b[j] = b[j] * y.unit / x[j].unit;
        answer->intercept -= x[j].mean * b[j];
    }
    if (!all_finite(b, p) || !isfinite(answer->intercept)) answer->refusal = "the answer overflows";
    free(Z), free(r), free(x);
}

int main(void) {
    return lassocert_serve(
        "\"name\":\"C example\",\"options\":[\"fit_intercept\"],"
        "\"tolerances\":{\"default\":1e-14,\"tight\":1e-24},\"promise\":\"scaled_step\"",
        fit);
}
