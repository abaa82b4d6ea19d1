/* The lassocert protocol for C and C++ (POSIX). Copy this file, and see example.c.
 *
 * Requests have no padding and no repeated keys, so a search for the key does the work of a JSON parser.
 */
#ifndef LASSOCERT_H
#define LASSOCERT_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t n, p;
    double *X; /* X[i * p + j] is row i, column j. */
    double *y, lam, l1_ratio;
    double *sample_weight, *penalty_factor; /* NULL when all are 1. */
    bool fit_intercept, standardize, positive;
    double tol; /* 0 when the solver is to use its default. */
} lasso_problem;

typedef struct {
    double *coef; /* p zeros, to be filled in. */
    double intercept;
    const char *refusal, *warning; /* Plain text with no quote or backslash, or NULL. */
} lasso_answer;

typedef void lasso_solver(const lasso_problem *, lasso_answer *);

static const char *lassocert_value(const char *line, const char *key) {
    char pattern[32];
    snprintf(pattern, sizeof pattern, "\"%s\":", key);
    const char *found = strstr(line, pattern);
    return found ? found + strlen(pattern) : "null";
}

static double lassocert_number(const char *line, const char *key) {
    const char *text = lassocert_value(line, key);
    return strtod(text + (*text == '"'), NULL);
}

/* The numbers of a list, flattened, or NULL for null. Clears *fits unless there are `length` of them. */
static double *lassocert_list(const char *line, const char *key, size_t length, bool *fits) {
    const char *text = lassocert_value(line, key);
    if (*text != '[') return NULL;
    double *values = (double *)calloc(length + 1, sizeof(double));
    size_t count = 0;
    int depth = 0;
    if (!values) abort();
    do {
        char *end;
        double value = strtod(text, &end);
        if (end == text) depth += (*text == '[') - (*text == ']');
        else if (count++ < length) values[count - 1] = value;
        text = end == text ? text + 1 : end;
    } while (depth > 0 && *text);
    if (count != length) *fits = false;
    return values;
}

static void lassocert_reply(const char *id, size_t p, const lasso_answer *answer) {
    printf("{\"reply_to\":\"%.*s\"", (int)strcspn(id + 1, "\""), id + 1);
    if (answer->warning) printf(",\"warnings\":[\"%s\"]", answer->warning);
    if (answer->refusal) {
        printf(",\"status\":\"refused\",\"message\":\"%s\"}\n", answer->refusal);
    } else {
        printf(",\"intercept\":\"%a\",\"coef\":[", answer->intercept);
        for (size_t j = 0; j < p; j++) printf("%s\"%a\"", j ? "," : "", answer->coef[j]);
        printf("]}\n");
    }
    fflush(stdout);
}

/* `description` is the inside of a JSON object, such as "\"name\":\"mine\"". */
static int lassocert_serve(const char *description, lasso_solver *fit) {
    char *line = NULL;
    size_t capacity = 0;
    printf("{\"lassocert\":1,%s}\n", description);
    fflush(stdout);
    while (getline(&line, &capacity, stdin) > 0) {
        lasso_problem q;
        bool fits = sscanf(lassocert_value(line, "shape"), "[%zu,%zu]", &q.n, &q.p) == 2;
        if (!fits) q.n = q.p = 0;
        q.X = lassocert_list(line, "X", q.n * q.p, &fits);
        q.y = lassocert_list(line, "y", q.n, &fits);
        q.sample_weight = lassocert_list(line, "sample_weight", q.n, &fits);
        q.penalty_factor = lassocert_list(line, "penalty_factor", q.p, &fits);
        q.lam = lassocert_number(line, "lam");
        q.l1_ratio = lassocert_number(line, "l1_ratio");
        q.tol = lassocert_number(line, "tol");
        q.fit_intercept = *lassocert_value(line, "fit_intercept") == 't';
        q.standardize = *lassocert_value(line, "standardize") == 't';
        q.positive = *lassocert_value(line, "positive") == 't';

        lasso_answer answer = {(double *)calloc(q.p + 1, sizeof(double)), 0, NULL, NULL};
        if (fits) fit(&q, &answer);
        else answer.refusal = "the lengths of the arrays do not match";
        lassocert_reply(lassocert_value(line, "id"), q.p, &answer);
        free(q.X), free(q.y), free(q.sample_weight), free(q.penalty_factor), free(answer.coef);
    }
    free(line);
    return 0;
}

#endif
