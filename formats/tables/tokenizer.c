/* Finds the ends of cells eight bytes at a time, and copies nothing. */
#include "tokenizer.h"

#include "numbers.h"

/* A spreadsheet writes these in place of a value, so a row that begins with one is no comment. */
static const char *const error_cells[] = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"};

static bool is_drawn(const char *line) {
    const char *end = line + strspn(line, "-+=:|,; \t");
    if (is_line_end(*end))
        return memmem(line, (size_t)(end - line), "---", 3) != NULL;
    if (strncmp(line, "```", 3) == 0)
        return is_line_end(line[3 + strspn(line + 3, "abcdefghijklmnopqrstuvwxyz")]);
    end = line + 1 + strspn(line + 1, "0123456789");
    if (*line != '(' || end == line + 1 || strncmp(end, " row", 4) != 0)
        return false;
    end += 4 + (end[4] == 's');
    return *end == ')' && is_line_end(end[1]);
}

line_look line_look_of(const char *line) {
    if (is_digit(line[*line == '"']) || is_letter(line[*line == '"']))
        return LINE_ORDINARY;
    line = skip_blanks(line);
    if (!is_comment_mark(*line))
        return is_line_end(line[strspn(line, " \t,;|\"")]) ? LINE_BARE
               : is_drawn(line)                            ? LINE_COMMENT
                                                           : LINE_ORDINARY;
    for (size_t i = 0; i < LENGTH(error_cells); i++)
        if (strncmp(line, error_cells[i], strlen(error_cells[i])) == 0)
            return LINE_ORDINARY;
    line += strspn(line, "#%");
    return is_line_end(*line) || *line == ' ' ? LINE_COMMENT : LINE_MARKED;
}

tokenizer tokenizer_start(text_chunk at, char separator, bool comments) {
    /* Among lines with tabs, one of numbers with none was typed with spaces. */
    if (comments && separator == '\t' && *at.next <= '9' &&
        is_line_end(at.next[strspn(at.next, " 0123456789.+-eE")]))
        separator = BLANKS;
    return (tokenizer){at, separator, .loose = separator == BLANKS, .comments = comments};
}

static bool ends_cell(const tokenizer *tokens, const char *at) {
    return at >= tokens->rest.end || *at == tokens->separator || is_line_end(*at) ||
           (tokens->loose && is_blank(*at));
}

static const char *find_end(const tokenizer *tokens, const char *next) {
    const uint64_t separators = (uint8_t)tokens->separator * EVERY_BYTE;
    const uint64_t least = (tokens->loose ? ' ' + 1 : '\r' + 1) * EVERY_BYTE;
    while (next < tokens->rest.end) {
        uint64_t word;
        memcpy(&word, next, sizeof word);
        uint64_t other = word ^ separators;
        /* A borrow spoils only bytes after the first that is found. */
        uint64_t found =
            (((word - least) & ~word) | ((other - EVERY_BYTE) & ~other)) & (0x80 * EVERY_BYTE);
        next += found ? __builtin_ctzll(found) / 8 : 7;
        if (found && ends_cell(tokens, next))
            return MIN(next, tokens->rest.end);
        next++;
    }
    return tokens->rest.end;
}

/* Passes the blanks that are not themselves the separator. */
static const char *skip_padding(const tokenizer *tokens, const char *next) {
    while (next < tokens->rest.end && is_blank(*next) &&
           (tokens->loose || *next != tokens->separator))
        next++;
    return next;
}

/* Returns the end of the quoted cell at `start`, or NULL if it is malformed. */
static const char *take_quoted(tokenizer *tokens, const char *start, char escape, cell *next) {
    uint64_t lines = 0;
    const char *close = start + 1, *last = tokens->rest.end;
    for (; close < last; close++) {
        if (*close == escape && close + 1 < last && close[1] == '"')
            close++;
        else if (*close == '"')
            break;
        lines += *close == '\n' || (*close == '\r' && close[1] != '\n');
    }
    tokens->open_quote |= close >= last;
    if (close >= last)
        return NULL;
    const char *end = tokens->loose ? close + 1 : skip_padding(tokens, close + 1);
    if (!ends_cell(tokens, end))
        return NULL;
    *next = (cell){{start + 1, close}, .quoted = true, .escape = escape};
    tokens->rest.line += lines;
    return end;
}

static const char *take_attributes(const char *start, cell *next) {
    text_span all = field_trim((text_span){start, start + strcspn(start, "\r\n")});
    *next = (cell){all, .attributes = true};
    return (start[1] == '}' || start[1] == '\'') && all.end[-1] == '}' ? all.end : NULL;
}

/* Since a cell may hold spaces, a comment in one must follow a number, and a blank follow its mark.
 */
static const char *cut_comment(tokenizer *tokens, const char *start, const char *end) {
    const char *after = start;
    while (is_digit(*after) || *after == '.' || *after == '-')
        after++;
    const char *mark = skip_blanks(after);
    if (after == start || after > end || mark == after || !is_comment_mark(*mark) || mark[1] != ' ')
        return end;
    tokens->done = true;
    return after;
}

bool tokenizer_next(tokenizer *tokens, cell *next) {
    const char *start = skip_padding(tokens, tokens->rest.next), *end = NULL;
    bool over = start >= tokens->rest.end || is_line_end(*start) ||
                (tokens->comments && tokens->count > 1 && is_comment_mark(*start));
    if (tokens->done || (tokens->loose && over))
        return false;
    if (*start == '"') {
        end = take_quoted(tokens, start, '"', next);
        end = end ? end : take_quoted(tokens, start, '\\', next);
        /* Writers of tabs seldom quote, so there a name such as `"Weird Al" Yankovic` is whole. */
        tokens->bad_quote |= !end && tokens->separator != '\t';
    } else if (*start == '{' && tokens->count > 1) {
        end = take_attributes(start, next);
        tokens->done = end != NULL;
    }
    if (!end) {
        end = find_end(tokens, start);
        if (tokens->comments && tokens->count > 0)
            end = cut_comment(tokens, start, end);
        *next = (cell){.text = field_trim((text_span){start, end})};
    }
    if (tokens->count++ == 0 && tokens->comments)
        tokens->comments = field_integer(next->text, &(uint64_t){0});
    end = tokens->loose ? skip_padding(tokens, end) : end;
    tokens->done |= end >= tokens->rest.end || is_line_end(*end);
    tokens->rest.next = end + (!tokens->done && *end == tokens->separator);
    return true;
}

text_chunk tokenizer_finish(const tokenizer *tokens) {
    text_chunk after = tokens->rest;
    text_next_line(&after, NULL);
    return after;
}

const char *tokenizer_end_of_rows(text_chunk chunk, char separator) {
    if (!memchr(chunk.next, '"', (size_t)(chunk.end - chunk.next)))
        return chunk.end;
    for (const char *first = chunk.next; chunk.next < chunk.end;) {
        tokenizer tokens = tokenizer_start(chunk, separator, true);
        for (cell next; line_look_of(chunk.next) != LINE_COMMENT && tokenizer_next(&tokens, &next);)
            continue;
        if (tokens.open_quote && (chunk.next > first || separator != '\t'))
            break;
        chunk = tokenizer_finish(&tokens);
    }
    return chunk.next;
}

text_span cell_decode(cell cell, char *buffer, size_t room) {
    if (!cell.quoted || !field_has(cell.text, '"'))
        return cell.text;
    size_t length = 0;
    for (const char *next = cell.text.start; next < cell.text.end && length < room; next++) {
        next += *next == cell.escape && next + 1 < cell.text.end && next[1] == '"';
        buffer[length++] = *next;
    }
    return (text_span){buffer, buffer + length};
}

bool attribute_next(text_span *attributes, text_span *key, text_span *value) {
    const char *open = memchr(attributes->start, '\'', field_length(*attributes));
    const char *close =
        open ? memmem(open + 1, (size_t)(attributes->end - open - 1), "':", 2) : NULL;
    if (!close)
        return false;
    const char *end = memmem(close, (size_t)(attributes->end - close), ", '", 3);
    attributes->start = end = end ? end : attributes->end - 1;
    *key = (text_span){open + 1, close};
    *value = field_trim((text_span){close + 2, end});
    if (field_begins(*value, field_of_string("np.")) && field_has(*value, '(') && end[-1] == ')')
        *value = (text_span){strchr(value->start, '(') + 1, end - 1}; /* np.float64(0.5) */
    return true;
}
