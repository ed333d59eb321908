/* Names and labels as fields of a line, in the way that each reader of them needs. */
#ifndef WEIR_SPELLING_H
#define WEIR_SPELLING_H

#include "names.h"

/* The room that `length` bytes need, spelled in any way and then made harmless. */
#define SPELLED_BYTES(length) (4 * (size_t)(length) + 3)

/* Writes `field` at `text` and returns the end, or NULL if the field has no such spelling. */
typedef char *speller(char *text, text_span field);

/* Tab, LF and CR become \t, \n and \r. A backslash is doubled only where it would begin one of
 * those or \\, so most text stays as it is. */
speller spell_for_tsv;

/* In quotes where needed, or always. The safe ones put an apostrophe before a formula. */
speller spell_for_csv, spell_for_safe_csv, spell_quoted, spell_quoted_safely;

/* As it is, unless it has a blank or a line end. */
speller spell_for_graphalytics;

/* Whether import might take the bare text for something else. */
bool spelling_is_ambiguous(text_span field);

/* What a formula may begin with, in byte order. */
#define FORMULA_SIGNS "\t\n\r+-=@"

/* Whether a spreadsheet would run the field. */
bool spelling_is_formula(text_span field);

/* Rewrites the text from `start` to `end` with \xNN for each byte that could steer a terminal, and
 * returns its new end. It uses all the room up to `limit`. */
char *spelling_make_harmless(char *start, const char *end, char *limit);

#endif
