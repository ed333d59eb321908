/* Watches the rows for what a sample cannot show. Nothing is judged before the last part has been
 * read, unless it is certain sooner, so a verdict does not depend on how a table was split. */
#include "evidence.h"

#include "fail.h"

#include <stdio.h>

/* The numbers at each end are kept modulo this, so past it only their ranges tell them apart. */
#define SIDE_BITS (UINT64_C(1) << 21)

/* Words among numbers are rare if they are at most two or a fiftieth, and a quarter, of the ids. */
#define RARE_SHARE 50

typedef struct side {
    _Atomic uint64_t least, greatest;
    _Atomic uint64_t bits[SIDE_BITS / 64];
} side;

/* Names in headers may differ, but a part with no header can only go by places. */
static weir_status follow_earlier(table_evidence *evidence, const char *name, const dialect *next,
                                  weir_error *error) {
    dialect *earlier = &evidence->earlier;
    if (*evidence->earlier_name && (!earlier->header_length || !next->header_length) &&
        (memcmp(earlier->columns, next->columns, 2 * sizeof *next->columns) != 0 ||
         (earlier->weighted && next->weighted &&
          earlier->columns[ROLE_WEIGHT] != next->columns[ROLE_WEIGHT])))
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s and %s differ in layout, and only one has a header (--columns with "
                         "numbers reads every part alike)",
                         evidence->earlier_name, name);
    *earlier = *next;
    snprintf(evidence->earlier_name, sizeof evidence->earlier_name, "%s", name);
    return WEIR_OK;
}

weir_status evidence_begin(table_evidence *evidence, reader_job *job, const dialect *dialect,
                           weir_error *error) {
    evidence->text_column |= !dialect->numeric;
    if (dialect->kind != TABLE_EDGES)
        return WEIR_OK;
    table_doubts *own = &evidence->doubts;
    const table_doubts *raised = &dialect->doubts;
    if (doubts_first_row(raised) || (raised->sides.status && !evidence->sides))
        reader_go_alone(job);
    if ((doubts_first_row(own) || doubts_first_row(raised)) &&
        (!own->edge.status || evidence->recurs)) {
        own->edge = raised->edge;
        own->header = raised->header;
        memcpy(own->ends, raised->ends, sizeof own->ends);
        evidence->recurs = false;
    }
    if (doubts_first_row(own))
        reader_go_alone(job);
    if (raised->sides.status && !evidence->sides) {
        own->sides = raised->sides;
        evidence->sides = arena_take(&evidence->arena, 2, sizeof(side));
        TRY(arena_check(&evidence->arena, error));
        evidence->sides[0].least = evidence->sides[1].least = UINT64_MAX;
    }
    return follow_earlier(evidence, job->text->name, dialect, error);
}

static void see_number(side *side, uint64_t id) {
    _Atomic uint64_t *word = &side->bits[id % SIDE_BITS / 64];
    if (!(*word >> id % 64 & 1))
        *word |= UINT64_C(1) << id % 64;
    for (uint64_t old = side->least;
         id < old && !atomic_compare_exchange_weak(&side->least, &old, id);)
        continue;
    for (uint64_t old = side->greatest;
         id > old && !atomic_compare_exchange_weak(&side->greatest, &old, id);)
        continue;
}

void evidence_see_ends(table_evidence *evidence, uint64_t source, uint64_t target) {
    see_number(&evidence->sides[0], source);
    see_number(&evidence->sides[1], target);
}

void evidence_see_numbers(table_evidence *evidence, const edge_batch *batch, uint32_t first) {
    for (uint32_t i = first; evidence->sides && i < batch->count; i++)
        evidence_see_ends(evidence, batch->sources[i], batch->targets[i]);
}

static void tally(row_tally *tally, const table_row *row, text_span text) {
    if (tally->count++ == 0) {
        tally->line = row->line.number;
        tally->text = field_quote(text);
    }
}

static weir_status watch_first_row(table_evidence *evidence, const table_row *row,
                                   weir_error *error) {
    const table_doubts *doubts = &evidence->doubts;
    bool same[2][2];
    for (unsigned i = 0; i < 4; i++)
        same[i / 2][i % 2] =
            field_same(row->cells[i / 2].text, field_of_string(doubts->ends[i % 2]));
    if ((same[0][0] && same[1][1]) || !(same[0][0] || same[0][1] || same[1][0] || same[1][1]))
        return WEIR_OK;
    evidence->recurs = true;
    return doubts->header.status ? fail_with(error, &doubts->header) : WEIR_OK;
}

weir_status evidence_see_row(table_evidence *evidence, const table_row *row, row_tallies *tallies,
                             weir_error *error) {
    if (row->marked)
        tally(&tallies->of[TALLY_MARKED], row, row->line.span);
    tallies->missing += row->sort == ROW_MISSING;
    if (row->sort != ROW_DATA)
        return WEIR_OK;
    tallies->rows++;
    for (unsigned end = 0; end < 2; end++) {
        id_sort sort = row->id_sorts[end];
        if (sort == ID_STRAY || sort == ID_RESPELLED)
            tally(&tallies->of[sort == ID_STRAY ? TALLY_STRAY : TALLY_RESPELLED], row,
                  row->cells[end].text);
        if (sort == ID_STRAY || sort == ID_TEXT)
            tally(&tallies->of[TALLY_TEXT], row, row->cells[end].text);
        else if (evidence->sides)
            see_number(&evidence->sides[end], row->numbers[end]);
    }
    return doubts_first_row(&evidence->doubts) && !evidence->recurs
               ? watch_first_row(evidence, row, error)
               : WEIR_OK;
}

void tallies_add(row_tallies *total, const row_tallies *more) {
    total->rows += more->rows;
    total->missing += more->missing;
    for (tallied sort = 0; sort < TALLIES; sort++) {
        row_tally *own = &total->of[sort];
        uint64_t count = own->count + more->of[sort].count;
        if (more->of[sort].count > 0 && (own->count == 0 || more->of[sort].line < own->line))
            *own = more->of[sort];
        own->count = count;
    }
}

weir_status evidence_end(table_evidence *evidence, reader_job *job, const dialect *dialect,
                         const row_tallies *tallies, weir_error *error) {
    static const char *const faults[] = {
        [TALLY_STRAY] =
            "is not an integer, as nearly all the other ids are (mend or remove the line",
        [TALLY_RESPELLED] = "may be an integer, or text as many ids further down are (write it as "
                            "an integer",
        [TALLY_MARKED] = "may be a comment, or an edge, since ids further down are text (put a "
                         "space after the mark of a comment"};
    for (tallied sort = 0; sort < LENGTH(faults); sort++) {
        const row_tally *found = &tallies->of[sort];
        if (found->count > 0 && evidence->counts[sort] == 0)
            text_fail(job->text, found->line, &evidence->refusals[sort],
                      "%s %s; --text-ids takes every id as it is written)", found->text.text,
                      faults[sort]);
        evidence->counts[sort] += found->count;
    }
    evidence->ids += 2 * tallies->rows;
    evidence->rows += dialect->kind == TABLE_EDGES ? tallies->rows : 0;
    job->reading.missing_rows = tallies->missing;
    job->reading.has_edges = dialect->kind == TABLE_EDGES && tallies->rows > 0;
    job->reading.named_line = tallies->of[TALLY_TEXT].line;
    const table_doubts *doubts = &dialect->doubts;
    for (unsigned i = 0; i < LENGTH(doubts->claimed_rows) && doubts->counts.status; i++)
        if (doubts->claimed_rows[i] + 1 == tallies->rows && tallies->rows > 2)
            return fail_with(error, &doubts->counts);
    return WEIR_OK;
}

static bool sides_overlap(const side *sides) {
    uint64_t shared = 0;
    for (size_t i = 0; i < LENGTH(sides->bits); i++)
        shared |= sides[0].bits[i] & sides[1].bits[i];
    return shared && sides[0].least <= sides[1].greatest && sides[1].least <= sides[0].greatest;
}

weir_status evidence_conclude(const table_evidence *evidence, weir_error *error) {
    if (evidence->doubts.edge.status && !evidence->recurs && evidence->rows > 1)
        return fail_with(error, &evidence->doubts.edge);
    uint64_t strays = evidence->counts[TALLY_STRAY];
    if (strays > 0 && !evidence->text_column && 4 * strays <= evidence->ids &&
        strays <= MAX(2, evidence->ids / RARE_SHARE))
        return fail_with(error, &evidence->refusals[TALLY_STRAY]);
    /* What was done for a column of numbers may be wrong for one that turned out to be text. */
    for (tallied sort = TALLY_RESPELLED; sort <= TALLY_MARKED && strays > 0; sort++)
        if (evidence->counts[sort] > 0)
            return fail_with(error, &evidence->refusals[sort]);
    return evidence->sides && sides_overlap(evidence->sides)
               ? fail_with(error, &evidence->doubts.sides)
               : WEIR_OK;
}
