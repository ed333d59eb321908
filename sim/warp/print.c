/* builtins.cl leaves the format's address and the arguments in private memory, a word for each
 * element: integers extended to 64 bits, and reals as doubles. Each conversion of the format is
 * respelt for the host's printf, which gets one word at a time. */
#include "warp/print.h"

#include "fail.h"
#include "ptx/operations.h"
#include "warp/access.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define MOST_DIGITS 5 /* of a width or a precision */

typedef struct printing {
    const program_code *program;
    const uint8_t *words, *end; /* those that are left */
    FILE *text;
} printing;

typedef struct conversion {
    char spelling[32]; /* for the host */
    char letter;
    unsigned elements, bits;
} conversion;

static bool take_word(printing *job, uint64_t *word) {
    if (job->end - job->words < (ptrdiff_t)sizeof *word)
        return false;
    memcpy(word, job->words, sizeof *word);
    job->words += sizeof *word;
    return true;
}

/* NULL unless the address is that of a string in the program. */
static const char *literal_at(const program_code *program, uint64_t address) {
    uint64_t offset = address - REGION_ADDRESS(REGION_DATA);
    return offset < program->data_bytes &&
                   memchr(program->data + offset, 0, program->data_bytes - offset)
               ? (const char *)program->data + offset
               : NULL;
}

/* Passes %[flags][width][.precision][vN][length]letter. */
static bool read_conversion(const char **format, conversion *read) {
    static const struct {
        const char *name;
        unsigned bits;
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}, {"", 32}};
    const char *start = *format, *at = start + 1;
    size_t flags = strspn(at, "-+ #0"), width = strspn(at + flags, DIGITS);
    at += flags + width;
    size_t precision = *at == '.' ? 1 + strspn(at + 1, DIGITS) : 0;
    at += precision;
    int kept = (int)(at - start);
    char *after = (char *)at;
    unsigned long elements = *at == 'v' ? strtoul(at + 1, &after, 10) : 1;
    size_t row = 0;
    while (strncmp(after, lengths[row].name, strlen(lengths[row].name)) != 0)
        row++;
    at = after + strlen(lengths[row].name);
    if (!*at || !strchr("diouxXfFeEgGaAcsp", *at) || elements < 1 || elements > 16 ||
        flags > 2 * MOST_DIGITS || width > MOST_DIGITS || precision > 1 + MOST_DIGITS)
        return false;
    *read = (conversion){.letter = *at, .elements = (unsigned)elements, .bits = lengths[row].bits};
    snprintf(read->spelling, sizeof read->spelling, "%%%s%.*s%s%c", *at == 'p' ? "#" : "", kept - 1,
             start + 1, strchr("diouxXp", *at) ? "ll" : "", *at == 'p' ? 'x' : *at);
    *format = at + 1;
    return true;
}

/* These two return what is wrong, or NULL. */
static const char *print_element(printing *job, const conversion *how) {
    uint64_t word = 0;
    if (!take_word(job, &word))
        return "too few arguments";
    double real = 0;
    memcpy(&real, &word, sizeof real);
    if (how->letter == 's') {
        const char *literal = literal_at(job->program, word);
        if (!literal)
            return "an argument for %s that is no string literal";
        fprintf(job->text, how->spelling, literal);
    } else if (how->letter == 'c') {
        fprintf(job->text, how->spelling, (int)(uint8_t)word);
    } else if (strchr("di", how->letter)) {
        fprintf(job->text, how->spelling, (long long)sign_extend(word, how->bits));
    } else if (strchr("ouxXp", how->letter)) {
        fprintf(job->text, how->spelling,
                (unsigned long long)(word & low_bits(how->letter == 'p' ? 64 : how->bits)));
    } else {
        fprintf(job->text, how->spelling, real);
    }
    return NULL;
}

static const char *print_call(printing *job) {
    uint64_t address = 0;
    const char *format = take_word(job, &address) ? literal_at(job->program, address) : NULL;
    const char *fault = format ? NULL : "a format that is no string literal";
    while (!fault && *format) {
        conversion how;
        if (*format != '%' || format[1] == '%') {
            fputc(*format, job->text);
            format += 1 + (*format == '%');
        } else if (!read_conversion(&format, &how)) {
            fault = "a conversion that OpenCL C does not have";
        } else {
            for (unsigned i = 0; i < how.elements && !fault; i++) {
                fputs(i ? "," : "", job->text);
                fault = print_element(job, &how);
            }
        }
    }
    return fault;
}

static weir_status print_lanes(const warp *warp, const instruction *call, uint32_t lanes,
                               FILE *text, weir_error *error) {
    size_t room = warp->kernel->private_bytes;
    FOR_LANES(lane, lanes) {
        uint64_t first = warp_row(warp, call->inputs[0])[lane] - REGION_ADDRESS(REGION_PRIVATE);
        uint64_t end = warp_row(warp, call->inputs[1])[lane] - REGION_ADDRESS(REGION_PRIVATE);
        const uint8_t *own = warp->private_memory + lane * room;
        const char *fault =
            first <= end && end <= room
                ? print_call(&(printing){warp->group->grid->program, own + first, own + end, text})
                : "its arguments outside private memory";
        if (fault)
            return warp_fail(warp, call, lane, error, "printf has %s", fault);
    }
    return WEIR_OK;
}

/* Numbers have a decimal point, whatever the host program's locale. A launch that is run again for
 * its timing does not print again. */
weir_status warp_print(const warp *warp, const instruction *call, uint32_t lanes,
                       weir_error *error) {
    const grid *grid = warp->group->grid;
    char *printed = NULL;
    size_t size = 0;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return fail_allocation(error);
    locale_t before = uselocale(plain);
    FILE *text = open_memstream(&printed, &size);
    weir_status status =
        text ? print_lanes(warp, call, lanes, text, error) : fail_allocation(error);
    if (text && fclose(text))
        status = fail_allocation(error);
    uselocale(before);
    freelocale(plain);
    if (!status && grid->on_print && grid->memory->mode != REGIONS_REPLAYING)
        grid->on_print(grid->print_data, printed, size);
    free(printed);
    return status;
}
