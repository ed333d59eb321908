/* Reads and checks a description, fills in its command lines and applies its patterns. */
#include "peer.h"

#include "bench.h"

#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATTERN_FLAGS (REG_EXTENDED | REG_NEWLINE)

/* The name and the text of each description in peers/, and then NULLs. */
extern const char *const builtin_peers[][2];
extern const char own_source[];

const char *const figure_names[FIGURES] = {
    "seconds",    "load_seconds", "vertices", "edges", "reached",   "total",      "farthest",
    "components", "largest",      "highest",  "norm",  "triangles", "modularity", "ranks"};
const char *const rule_names[RANK_RULES] = {"spread", "dropped", "converged", "in-place"};
static const char *const input_names[INPUT_FORMATS] = {"edges", "arcs", "binary-edges",
                                                       "binary-arcs"};
static const char *const unit_names[] = {"s", "ms", "us", "ns"};

static const char *const text_variables[] = {
    "home",    "here",       "adapter", "input",  "prepared",   "vertices", "source",
    "threads", "iterations", "tuned",   "memory", "memory_gib", "samples",  "drawn"};
static const char *const truth_variables[] = {"undirected", "weighted", "checking"};

const char *bench_peer_name(size_t number) {
    return builtin_peers[number][0];
}

/* {name}, or {name:text}, which is the text if the variable is true. */
typedef struct slot {
    const char *start, *end; /* of it all */
    char name[32];
    const char *text; /* up to the closing brace, or NULL */
} slot;

/* Finds the first in `word`. Other braces are only text. */
static bool find_slot(const char *word, slot *slot) {
    for (const char *open = word; (open = strchr(open, '{')); open++) {
        size_t length = strspn(open + 1, "abcdefghijklmnopqrstuvwxyz_");
        const char *after = open + 1 + length, *close = strchr(after, '}');
        if (length == 0 || length >= sizeof slot->name || !close ||
            (after != close && *after != ':'))
            continue;
        *slot = (struct slot){open, close + 1, .text = after == close ? NULL : after + 1};
        memcpy(slot->name, open + 1, length);
        return true;
    }
    return false;
}

bool words_use(const json_t *words, const char *variable) {
    slot slot;
    for (size_t i = 0; i < json_array_size(words); i++)
        for (const char *rest = json_string_value(json_array_get(words, i)); find_slot(rest, &slot);
             rest = slot.end)
            if (strcmp(slot.name, variable) == 0)
                return true;
    return false;
}

bool peer_uses(const peer *peer, const char *variable) {
    FOR_ALGORITHMS (algorithm)
        for (size_t i = 0; i < MOST_TASKS; i++)
            if (words_use(peer->tasks[algorithm][i].run, variable))
                return true;
    return false;
}

bool peer_takes_input(const peer *peer) {
    return words_use(peer->prepare, "input") || peer_uses(peer, "input");
}

/* A word that comes to nothing is left out. */
static bool fill_word(const char *word, const json_t *variables, json_t *filled) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return false;
    bool whole = true;
    for (slot slot; find_slot(word, &slot); word = slot.end) {
        json_t *value = json_object_get(variables, slot.name);
        fwrite(word, 1, (size_t)(slot.start - word), stream);
        if (slot.text && json_is_true(value))
            fwrite(slot.text, 1, (size_t)(slot.end - 1 - slot.text), stream);
        else if (json_is_array(value))
            whole &= json_array_extend(filled, value) == 0;
        else if (!slot.text && json_is_string(value))
            fputs(json_string_value(value), stream);
        else if (!slot.text && json_is_boolean(value))
            fputc(json_is_true(value) ? '1' : '0', stream);
    }
    fputs(word, stream);
    whole &= fclose(stream) == 0 &&
             (length == 0 || json_array_append_new(filled, json_string_nocheck(text)) == 0);
    free(text);
    return whole;
}

json_t *words_fill(const json_t *words, const json_t *variables) {
    json_t *filled = json_array();
    for (size_t i = 0; i < json_array_size(words); i++) {
        if (!fill_word(json_string_value(json_array_get(words, i)), variables, filled)) {
            json_decref(filled);
            return NULL;
        }
    }
    return filled;
}

const char *pattern_read(const char *pattern, const char *text, size_t count, double *numbers) {
    regex_t compiled;
    regmatch_t groups[3];
    if (regcomp(&compiled, pattern, PATTERN_FLAGS) != 0)
        return NULL;
    bool found = regexec(&compiled, text, LENGTH(groups), groups, 0) == 0;
    regfree(&compiled);
    for (size_t i = 0; found && i < count; i++) {
        const regmatch_t *group = &groups[i + 1];
        char digits[64], *end = NULL;
        if (group->rm_so < 0)
            return NULL;
        snprintf(digits, sizeof digits, "%.*s", group->rm_eo - group->rm_so, text + group->rm_so);
        numbers[i] = strtod(digits, &end);
        found = end > digits && !*end && isfinite(numbers[i]) && numbers[i] >= 0;
    }
    return found ? text + groups[0].rm_eo : NULL;
}

/* ---- Reading a description ---- */

typedef struct reading {
    const char *file, *part;
    peer *peer;
    weir_error *error;
} reading;

#define REFUSE(reading, format, ...)                                                               \
    weir_fail((reading)->error, WEIR_BAD_INPUT, "%s: in %s, " format, (reading)->file,             \
              (reading)->part, __VA_ARGS__)

#define IS_AMONG(names, name) (find_name(names, LENGTH(names), name) < LENGTH(names))

typedef struct member {
    const char *key;
    enum { STRING, NUMBER, TRUTH, LIST, OBJECT } type;
    void *value; /* a const char *, a double, an int, or else a json_t * */
    bool needed;
} member;

static weir_status read_member(const reading *reading, json_t *value, const member *member) {
    static const struct {
        const char *shape, *format, *name;
    } types[] = {{"s", "s", "a string"},
                 {"F", "F", "a number"},
                 {"b", "b", "true or false"},
                 {"[]", "o", "a list of words: a program and its arguments"},
                 {"{}", "o", "an object"}};
    if (!value)
        return member->needed ? REFUSE(reading, "\"%s\" is missing", member->key) : WEIR_OK;
    if (json_unpack_ex(value, NULL, JSON_VALIDATE_ONLY, types[member->type].shape) != 0)
        return REFUSE(reading, "\"%s\" must be %s", member->key, types[member->type].name);
    json_unpack(value, types[member->type].format, member->value);
    return WEIR_OK;
}

/* The object may have no others. */
static weir_status read_members(const reading *reading, json_t *object, const member *members,
                                size_t count) {
    const char *key;
    json_t *value;
    if (!json_is_object(object))
        return REFUSE(reading, "there must be %s", "an object");
    json_object_foreach(object, key, value) {
        size_t place = 0;
        while (place < count && strcmp(members[place].key, key) != 0)
            place++;
        if (place == count)
            return REFUSE(reading, "\"%s\" is no key", key);
    }
    for (size_t i = 0; i < count; i++)
        TRY(read_member(reading, json_object_get(object, members[i].key), &members[i]));
    return WEIR_OK;
}

static weir_status check_word(const reading *reading, const char *word) {
    for (slot slot; find_slot(word, &slot); word = slot.end) {
        bool is_text = IS_AMONG(text_variables, slot.name);
        if (!is_text && !IS_AMONG(truth_variables, slot.name))
            return REFUSE(reading, "{%s} is no variable", slot.name);
        if (is_text && slot.text)
            return REFUSE(reading, "{%s} is not true or false, so it takes no :TEXT", slot.name);
        if (strcmp(slot.name, "home") == 0 && !reading->peer->home)
            return weir_fail(reading->error, WEIR_BAD_ARGUMENT,
                             "say where %s is installed: --peer %s=FOLDER", reading->peer->name,
                             reading->file);
    }
    return WEIR_OK;
}

static weir_status check_words(const reading *reading, const char *key, const json_t *words) {
    size_t count = json_array_size(words);
    for (size_t i = 0; i < count || i == 0; i++) {
        const char *word = json_string_value(json_array_get(words, i));
        if (!word || !*word)
            return REFUSE(reading, "\"%s\" must be a list of words: a program and its arguments",
                          key);
        TRY(check_word(reading, word));
    }
    return WEIR_OK;
}

static weir_status read_patterns(const reading *reading, json_t *figures, task *task) {
    const char *name;
    json_t *value;
    json_object_foreach(figures, name, value) {
        size_t figure = find_name(figure_names, FIGURES, name);
        size_t wanted = figure == FIGURE_RANKS ? 2 : 1;
        regex_t compiled;
        if (figure == FIGURES)
            return REFUSE(reading, "\"%s\" is no figure", name);
        if (!json_is_string(value) ||
            regcomp(&compiled, json_string_value(value), PATTERN_FLAGS) != 0)
            return REFUSE(reading, "\"%s\" must be a POSIX extended regular expression", name);
        size_t groups = compiled.re_nsub;
        regfree(&compiled);
        if (groups < wanted)
            return REFUSE(reading, "the pattern of \"%s\" needs %zu group%s in parentheses", name,
                          wanted, wanted == 1 ? "" : "s");
        task->patterns[figure] = json_string_value(value);
    }
    return WEIR_OK;
}

static weir_status read_task(const reading *reading, json_t *object, bool listed, task *task) {
    json_t *figures = NULL;
    const char *rule = rule_names[RANK_SPREAD];
    const member members[] = {{"run", LIST, &task->run, true},
                              {"name", STRING, &task->name, listed},
                              {"figures", OBJECT, &figures, false},
                              {"ranks_file", STRING, &task->ranks_file, false},
                              {"note", STRING, &task->note, false},
                              {"rank_rule", STRING, &rule, false},
                              {"tolerance", NUMBER, &task->tolerance, false},
                              {"directed_only", TRUTH, &task->directed_only, false},
                              {"undirected_only", TRUTH, &task->undirected_only, false},
                              {"seconds_include_load", TRUTH, &task->includes_load, false}};
    task->tolerance = 1e-6;
    TRY(read_members(reading, object, members, LENGTH(members)));
    if (task->tolerance < 0 || task->tolerance >= 1)
        return REFUSE(reading, "\"tolerance\" is from 0 to under 1, not %g", task->tolerance);
    task->rank_rule = (rank_rule)find_name(rule_names, RANK_RULES, rule);
    if (task->rank_rule == RANK_RULES)
        return REFUSE(reading,
                      "\"rank_rule\" is spread, dropped, converged or in-place, not \"%s\"", rule);
    if (task->ranks_file)
        TRY(check_word(reading, task->ranks_file));
    TRY(check_words(reading, "run", task->run));
    return read_patterns(reading, figures, task);
}

/* An algorithm has one program, or a list of them with names. */
static weir_status read_tasks(const reading *reading, json_t *value, const task *shared,
                              task tasks[MOST_TASKS]) {
    bool listed = json_is_array(value);
    size_t count = listed ? json_array_size(value) : 1;
    if (count == 0 || count > MOST_TASKS)
        return REFUSE(reading, "a list has from 1 to %d programs, not %zu", MOST_TASKS, count);
    for (size_t i = 0; i < count; i++) {
        tasks[i] = *shared;
        TRY(read_task(reading, listed ? json_array_get(value, i) : value, listed, &tasks[i]));
    }
    return WEIR_OK;
}

static weir_status read_peer(reading *reading) {
    peer *peer = reading->peer;
    json_t *figures = NULL, *algorithms = NULL, *object;
    const char *input = input_names[INPUT_EDGES], *unit = *unit_names, *home = NULL, *name;
    const member members[] = {{"name", STRING, &peer->name, true},
                              {"algorithms", OBJECT, &algorithms, true},
                              {"home", STRING, &home, false},
                              {"input", STRING, &input, false},
                              {"prepare", LIST, &peer->prepare, false},
                              {"figures", OBJECT, &figures, false},
                              {"time_unit", STRING, &unit, false},
                              {"simplifies", TRUTH, &peer->simplifies, false},
                              {"keeps_any_repeat", TRUTH, &peer->keeps_any_repeat, false},
                              {"integer_weights", TRUTH, &peer->integer_weights, false}};
    TRY(read_members(reading, peer->description, members, LENGTH(members)));
    if (!IS_AMONG(unit_names, unit))
        return REFUSE(reading, "\"time_unit\" is s, ms, us or ns, not \"%s\"", unit);
    peer->time_unit = pow(1000, -(double)find_name(unit_names, LENGTH(unit_names), unit));
    if (!peer->home)
        peer->home = home;
    peer->input = (input_format)find_name(input_names, INPUT_FORMATS, input);
    if (peer->input == INPUT_FORMATS)
        return REFUSE(reading, "\"input\" is edges, arcs, binary-edges or binary-arcs, not \"%s\"",
                      input);
    if (json_object_size(algorithms) == 0)
        return REFUSE(reading, "\"%s\" must be an object with an algorithm", "algorithms");
    if (peer->prepare)
        TRY(check_words(reading, "prepare", peer->prepare));
    task shared = {0};
    TRY(read_patterns(reading, figures, &shared));
    json_object_foreach(algorithms, name, object) {
        algorithm algorithm = algorithm_find(name);
        reading->part = "\"algorithms\"";
        if (!algorithm_at(algorithm).name)
            return REFUSE(reading, "\"%s\" is not %s", name, list_names(bench_algorithm_name).text);
        reading->part = name;
        TRY(read_tasks(reading, object, &shared, peer->tasks[algorithm]));
    }
    FOR_ALGORITHMS (algorithm)
        if (!peer->tasks[algorithm]->run)
            memmove(peer->tasks[algorithm],
                    peer->tasks[algorithm_find(algorithm_at(algorithm).own->name)],
                    sizeof *peer->tasks);
    return WEIR_OK;
}

weir_status peer_load(const char *choice, peer *peer, weir_error *error) {
    const char *equals = access(choice, F_OK) == 0 ? NULL : strchr(choice, '=');
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%.*s", equals ? (int)(equals - choice) : PATH_MAX - 1, choice);
    size_t row = 0;
    while (builtin_peers[row][0] && strcmp(builtin_peers[row][0], file) != 0)
        row++;
    const char *text = builtin_peers[row][1], *slash = strrchr(file, '/');
    *peer = (struct peer){.home = equals && equals[1] ? equals + 1 : NULL, .here = {"."}};
    if (slash)
        snprintf(peer->here.text, sizeof peer->here.text, "%.*s", (int)(slash - file), file);
    struct stat facts; /* a folder would open, and read as an empty file */
    if (!text && (stat(file, &facts) != 0 || S_ISDIR(facts.st_mode)))
        return weir_fail(
            error, WEIR_BAD_ARGUMENT,
            "--peer takes a description's file or one of %s, and \"%s\" is none of them",
            list_names(bench_peer_name).text, file);
    json_error_t fault;
    peer->description =
        text ? json_loads(text, 0, &fault) : json_load_file(file, JSON_REJECT_DUPLICATES, &fault);
    if (!peer->description)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s:%d: %s (a description is JSON, in UTF-8 with no byte-order mark)",
                         file, fault.line > 0 ? fault.line : 1, fault.text);
    return read_peer(&(reading){file, "the description", peer, error});
}

weir_status peer_load_own(peer *peer, weir_error *error) {
    json_t *own = json_loads(own_source, 0, NULL);
    *peer = (struct peer){own, "weir", .prepare = json_object_get(own, "prepare")};
    FOR_ALGORITHMS (algorithm)
        peer->tasks[algorithm]->run = json_object_get(own, "run");
    return own ? WEIR_OK : NO_MEMORY(error);
}
