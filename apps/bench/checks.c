/* Compares what a platform gave with the expected answer. */
#include "checks.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OWN_TOLERANCE 1e-10 /* relative, for weir's reals */
#define MOST_ERRORS 3       /* standard ones, by which an estimate may miss */

static bool is_near(double found, double expected, double tolerance) {
    return fabs(found - expected) <= tolerance * fabs(expected);
}

/* NaN unless the rest of the line is one real. */
static double read_real(const char *text) {
    char *end = NULL;
    double real = strtod(text, &end);
    return *end == '\n' ? real : NAN;
}

/* Only a real may differ, and only in its last digits. */
static bool lines_agree(const char *expected, const char *found, bool reals) {
    size_t id = strcspn(expected, "\t") + 1;
    return strcmp(expected, found) == 0 ||
           (reals && strncmp(expected, found, id) == 0 && isfinite(read_real(expected + id)) &&
            is_near(read_real(found + id), read_real(expected + id), OWN_TOLERANCE));
}

void answer_check_file(const char *expected, const char *found, bool reals, verdict *verdict) {
    FILE *streams[] = {fopen(expected, "re"), fopen(found, "re")};
    char *lines[2] = {0};
    size_t sizes[2] = {0};
    for (bool more = true; more && verdict->outcome == DONE;) {
        const char *texts[2];
        for (size_t i = 0; i < 2; i++)
            texts[i] = streams[i] && getline(&lines[i], &sizes[i], streams[i]) > 0 ? lines[i] : "";
        more = *texts[0];
        if (!streams[0] || !lines_agree(texts[0], texts[1], reals))
            verdict_set(verdict, WRONG, "it wrote \"%.*s\" for \"%.*s\"",
                        (int)strcspn(texts[1], "\n"), texts[1], (int)strcspn(texts[0], "\n"),
                        texts[0]);
    }
    for (size_t i = 0; i < 2; i++) {
        free(lines[i]);
        if (streams[i])
            fclose(streams[i]);
    }
}

typedef struct found_rank {
    double number, rank;
} found_rank;

/* Returns how many it found. A file holds a float for every number. */
static size_t read_ranks(const answer *expected, const evidence *evidence, found_rank *found) {
    size_t count = 0;
    if (evidence->ranks_file) {
        int file = open(evidence->ranks_file, O_RDONLY | O_CLOEXEC);
        for (float rank; file >= 0 && count < expected->top_count; count++) {
            double number = expected->top[count].numbers[evidence->order];
            if (pread(file, &rank, sizeof rank, (off_t)number * (off_t)sizeof rank) != sizeof rank)
                break;
            found[count] = (found_rank){number, rank};
        }
        if (file >= 0)
            close(file);
        return count;
    }
    double pair[2];
    for (const char *rest = evidence->output;
         count < expected->top_count &&
         (rest = pattern_read(evidence->task->patterns[FIGURE_RANKS], rest, 2, pair));)
        found[count++] = (found_rank){pair[0], pair[1]};
    return count;
}

/* Peers scale ranks in many ways, so only their proportions count. Ties may come in any order. */
static void check_ranks(const answer *expected, const evidence *evidence, verdict *verdict) {
    found_rank found[TOP_RANKS];
    size_t count = read_ranks(expected, evidence, found);
    double tolerance = evidence->task->tolerance;
    if (count == 0)
        verdict_set(verdict, FAILED, "it gave no ranks");
    for (size_t place = 0; place < count; place++) {
        double rank = found[place].rank / found->rank * expected->top->rank;
        size_t own = 0;
        while (own + 1 < expected->top_count &&
               expected->top[own].numbers[evidence->order] != found[place].number)
            own++;
        if (!is_near(rank, expected->top[place].rank, tolerance) ||
            !is_near(rank, expected->top[own].rank, tolerance))
            verdict_set(verdict, WRONG,
                        "in place %zu it has vertex %.0f with %.7g of the highest rank, not vertex "
                        "%u with %.7g",
                        place + 1, found[place].number, found[place].rank / found->rank,
                        expected->top[place].numbers[evidence->order],
                        expected->top[place].rank / expected->top->rank);
    }
}

/* An estimate's error is a share of the truth, which the peer has. */
static bool agrees(const answer *expected, const task *task, double found, double wanted) {
    double error = traits_of(expected->algorithm).error;
    bool real = wanted != floor(wanted);
    return error > 0 ? is_near(wanted, found, MOST_ERRORS * error)
                     : is_near(found, wanted, real ? task->tolerance : 1e-12);
}

bool answer_is_comparable(const census *census, algorithm algorithm, const peer *peer) {
    return !peer->simplifies || !traits_of(algorithm).counts_loops ||
           weir_graph_describe(census->graph)->loops == 0;
}

unsigned answer_check_peer(const census *census, const answer *expected, const evidence *evidence,
                           double *modularity, verdict *verdict) {
    const weir_graph_info *info = weir_graph_describe(census->graph);
    const char *const *patterns = evidence->task->patterns;
    bool comparable = answer_is_comparable(census, expected->algorithm, evidence->peer);
    double wanted[FIGURES], vertices = census->spans[evidence->order];
    unsigned checked = 0;
    if (patterns[FIGURE_VERTICES] &&
        !pattern_read(patterns[FIGURE_VERTICES], evidence->output, 1, &vertices))
        verdict_set(verdict, FAILED, "its output has no \"vertices\"");
    for (figure figure = 0; figure < FIGURES; figure++)
        wanted[figure] = comparable ? expected->figures[figure] : NAN;
    wanted[FIGURE_EDGES] = (double)(info->edges - (evidence->peer->simplifies ? info->loops : 0));
    wanted[FIGURE_COMPONENTS] += vertices - info->vertices;
    for (figure figure = FIGURE_EDGES; figure < FIGURE_RANKS; figure++) {
        double found = 0;
        if (!patterns[figure] || isnan(wanted[figure]))
            continue;
        if (!pattern_read(patterns[figure], evidence->output, 1, &found))
            verdict_set(verdict, FAILED, "its output has no \"%s\"", figure_names[figure]);
        else if (figure == FIGURE_MODULARITY)
            *modularity = fmax(*modularity, found);
        else if (figure == FIGURE_EDGES ? found != wanted[figure]
                                        : !agrees(expected, evidence->task, found, wanted[figure]))
            verdict_set(verdict, WRONG, "its \"%s\" is %.15g, not %.15g", figure_names[figure],
                        found, wanted[figure]);
        checked |= 1U << figure;
    }
    if (expected->top_count > 0 && comparable && (patterns[FIGURE_RANKS] || evidence->ranks_file)) {
        check_ranks(expected, evidence, verdict);
        checked |= 1U << FIGURE_RANKS;
    }
    return checked;
}
