/* OpenCL C to PTX, by running clang twice on files in memory: once to learn which names the program
 * uses, and once with the built-ins of those names (builtins.cl) before it. Versions that
 * compare bytes wrongly stop at LLVM's text form, and translate it in a third run, once mended. */
#include "ptx/code.h"

#include "arithmetic.h"
#include "fail.h"
#include "ptx/bytes.h"
#include "ptx/unsupported.h"

#include <ctype.h>
#include <jansson.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_ARGUMENTS 128
#define LONGEST_NAME 39 /* of a built-in */

extern const char builtins_source[];

/* The interpreter has no calls or indirect branches, so everything is inlined, and a switch is
 * comparisons. From clang 22 a kernel calls its own body, which is marked noinline. */
static const char *const fixed_arguments[] = {
    "-xcl",
    "-cl-std=CL1.2",
    "-cl-no-stdinc",
    "--target=nvptx64-nvidia-nvcl",
    "-march=sm_70",
    "-O2",
    "-Xclang",
    "-cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,-cl_khr_3d_image_writes",
    "-gline-directives-only",
    "-mllvm",
    "-inline-threshold=1000000",
    "-mllvm",
    "-force-remove-attribute=noinline",
    "-fno-jump-tables",
    "-fno-crash-diagnostics",
    "-o-"};

/* The options of OpenCL 1.2 that clang is given. */
static const char *const plain_options[] = {"-w",
                                            "-Werror",
                                            "-cl-std=CL1.0",
                                            "-cl-std=CL1.1",
                                            "-cl-std=CL1.2",
                                            "-cl-denorms-are-zero",
                                            "-cl-fast-relaxed-math",
                                            "-cl-finite-math-only",
                                            "-cl-fp32-correctly-rounded-divide-sqrt",
                                            "-cl-kernel-arg-info",
                                            "-cl-mad-enable",
                                            "-cl-no-signed-zeros",
                                            "-cl-single-precision-constant",
                                            "-cl-strict-aliasing",
                                            "-cl-unsafe-math-optimizations"};

/* What each run adds to those, and to the user's options. */
#define STAGE_ARGUMENTS 7
typedef const char *const stage[STAGE_ARGUMENTS];
static stage preprocessing = {"-E", "-"};
static stage to_ptx = {"-S", "-"};
static stage to_module = {"-S", "-emit-llvm", "-"};
static stage module_to_ptx = {"-S", "-w", "-Xclang", "-disable-llvm-passes", "-xir", "-"};

typedef struct compilation {
    const char *arguments[MOST_ARGUMENTS + STAGE_ARGUMENTS]; /* from the program on */
    size_t argument_count;                                   /* before the stage's */
    char *words;                                             /* the user's options, cut up */
    FILE *input; /* these three are the compiler's standard streams */
    FILE *output, *messages;
    char *program;  /* the user's definitions and source */
    char *expanded; /* the same, preprocessed */
    char *module;   /* the same in LLVM's text form, if that must be mended */
    char *last_log; /* of translating the module */
} compilation;

/* Cuts the next word from `*text` in place, dropping quotes. */
static char *next_word(char **text) {
    char *from = *text + strspn(*text, " \t\r\n");
    char *word = from, *to = from, quote = 0;
    if (!*from)
        return NULL;
    for (; *from && (quote || !isspace((unsigned char)*from)); from++) {
        if (*from == '\\' && from[1])
            *to++ = *++from;
        else if (quote ? *from == quote : *from == '"' || *from == '\'')
            quote = (char)(quote ? 0 : *from);
        else
            *to++ = *from;
    }
    *text = *from ? from + 1 : from;
    *to = 0;
    return word;
}

/* A -D becomes a line of `program`, where it cannot change the built-ins. */
static weir_status read_options(compilation *job, FILE *program, weir_error *error) {
    char *rest = job->words;
    for (char *word; (word = next_word(&rest));) {
        bool defines = !strncmp(word, "-D", 2), includes = !strncmp(word, "-I", 2);
        char *value = !defines && !includes ? word : word[2] ? word + 2 : next_word(&rest);
        bool plain = false, ignored = !strcmp(word, "-cl-opt-disable");
        for (size_t i = 0; i < LENGTH(plain_options); i++)
            plain |= !strcmp(word, plain_options[i]);
        if (!value || !(defines || includes || plain || ignored) ||
            job->argument_count + 3 > MOST_ARGUMENTS)
            return weir_fail(error, WEIR_BAD_ARGUMENT,
                             "the simulator does not support the build option %s", word);
        if (defines) {
            int name = (int)strcspn(value, "=");
            fprintf(program, "#define %.*s %s\n", name, value,
                    value[name] ? value + name + 1 : "1");
        } else if (!ignored) {
            if (includes)
                job->arguments[job->argument_count++] = "-I";
            job->arguments[job->argument_count++] = value;
        }
    }
    return WEIR_OK;
}

static void close_stream(FILE *stream) {
    if (stream)
        fclose(stream);
}

static weir_status renew_stream(FILE **stream, weir_error *error) {
    close_stream(*stream);
    int descriptor = memfd_create("weir-sim", MFD_CLOEXEC);
    if ((*stream = descriptor < 0 ? NULL : fdopen(descriptor, "w+")))
        return WEIR_OK;
    weir_status status = fail_system(error, errno, "the simulator", "make a file in memory");
    if (descriptor >= 0)
        close(descriptor);
    return status;
}

static weir_status read_stream(FILE *stream, char **text, weir_error *error) {
    size_t size = (size_t)MAX(lseek(fileno(stream), 0, SEEK_END), 0);
    free(*text);
    if (!(*text = calloc(size + 1, 1)))
        return fail_allocation(error);
    return pread(fileno(stream), *text, size, 0) == (ssize_t)size
               ? WEIR_OK
               : fail_system(error, errno, "clang", "read its output");
}

/* Runs the compiler on the input. */
static weir_status run_clang(compilation *job, stage action, char **output, char **log,
                             weir_error *error) {
    TRY(renew_stream(&job->output, error));
    TRY(renew_stream(&job->messages, error));
    if (ferror(job->input) || fseek(job->input, 0, SEEK_SET))
        return fail_system(error, errno, "clang", "write its input");
    memcpy(job->arguments + job->argument_count, action, sizeof(stage));
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, fileno(job->input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&streams, fileno(job->output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, fileno(job->messages), STDERR_FILENO);
    pid_t process = 0;
    int refusal = posix_spawnp(&process, job->arguments[0], &streams, NULL,
                               (char *const *)job->arguments, environ);
    posix_spawn_file_actions_destroy(&streams);
    if (refusal)
        return fail_system(error, refusal, job->arguments[0],
                           "be started to compile kernels (install clang, or name one in "
                           "WEIR_SIM_CLANG)");
    /* A host that ignores SIGCHLD gets no status, so a lack of output is a failure too. */
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR)
        continue;
    TRY(read_stream(job->messages, log, error));
    TRY(read_stream(job->output, output, error));
    const char *first = strstr(*log, "error: ");
    if (!status && **output)
        return WEIR_OK;
    if (!**log)
        return weir_fail(error, WEIR_SYSTEM, "%s gave neither code nor a message (%s %d)",
                         job->arguments[0], WIFSIGNALED(status) ? "signal" : "exit status",
                         WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    for (first = first ? first : *log; first > *log && first[-1] != '\n';)
        first--;
    return fail_compilation(job->arguments[0], first, error);
}

static bool cut_suffix(char *name, const char *suffix) {
    size_t length = strlen(name), cut = strlen(suffix);
    bool has = length > cut && !strcmp(name + length - cut, suffix);
    if (has)
        name[length - cut] = 0;
    return has;
}

/* Cuts the first of these that `name` ends with, and returns it. */
static const char *cut_any(char *name, const char *const *suffixes) {
    while (!cut_suffix(name, *suffixes) && **suffixes)
        suffixes++;
    return *suffixes;
}

/* The name of a family's function is FAMILY[WIDTH][_sat][ROUNDING]. */
static void ask_for_builtin(FILE *input, const char *name) {
    char family[LONGEST_NAME + 1];
    snprintf(family, sizeof family, "%s", name);
    const char *rounding = cut_any(family, (const char *[]){"_rte", "_rtz", "_rtp", "_rtn", ""});
    bool saturates = cut_suffix(family, "_sat");
    const char *width = cut_any(family, (const char *[]){"2", "3", "4", "8", "16", ""});
    fprintf(input, "#ifdef __BUILTIN_%s\n__BUILTIN_%s\n", name, name);
    fprintf(input, "#elif defined(__FAMILY_%s)\n__FAMILY_%s(%s, %s, %d, __ROUNDING%s)\n#endif\n",
            family, family, name, width, saturates, rounding);
}

static weir_status ask_for_builtins(FILE *input, const char *text, weir_error *error) {
    json_t *seen = json_object();
    bool kept = seen;
    for (size_t length = 0; *text && kept; text += MAX(length, 1)) {
        char name[LONGEST_NAME + 1];
        for (length = 0; isalnum((unsigned char)text[length]) || text[length] == '_';)
            length++;
        if ((*text != '_' && (*text < 'a' || *text > 'z')) || length >= sizeof name)
            continue;
        snprintf(name, sizeof name, "%.*s", (int)length, text);
        if (!json_object_get(seen, name))
            ask_for_builtin(input, name);
        kept = !json_object_set_new_nocheck(seen, name, json_null());
    }
    json_decref(seen);
    return kept ? WEIR_OK : fail_allocation(error);
}

static weir_status start_input(compilation *job, weir_error *error) {
    TRY(renew_stream(&job->input, error));
    fputs("#line 1 \"built-ins\"\n", job->input);
    fputs(builtins_source, job->input);
    return WEIR_OK;
}

static weir_status compile(compilation *job, const char *source, char **ptx, char **log,
                           weir_error *error) {
    size_t size = 0;
    FILE *program = job->words ? open_memstream(&job->program, &size) : NULL;
    if (!program)
        return fail_allocation(error);
    weir_status status = read_options(job, program, error);
    fprintf(program, "#line 1 \"program.cl\"\n%s\n", source);
    if (fclose(program))
        return fail_allocation(error);
    TRY(status);
    TRY(start_input(job, error));
    fputs(job->program, job->input);
    TRY(run_clang(job, preprocessing, &job->expanded, log, error));
    TRY(start_input(job, error));
    const char *own = strstr(job->expanded, "\"program.cl\"");
    fputs("#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Weverything\"\n",
          job->input);
    TRY(ask_for_builtins(job->input, own ? own : "", error));
    fputs("#pragma clang diagnostic pop\n", job->input);
    fputs(job->program, job->input);
    if (!strstr(job->expanded, "__miscompares_bytes"))
        return run_clang(job, to_ptx, ptx, log, error);
    TRY(run_clang(job, to_module, &job->module, log, error));
    TRY(renew_stream(&job->input, error));
    widen_byte_comparisons(job->module, job->input);
    return run_clang(job, module_to_ptx, ptx, &job->last_log, error);
}

weir_status ptx_compile(const char *clang, const char *source, const char *options, char **ptx,
                        char **log, weir_error *error) {
    compilation job = {.arguments = {clang},
                       .argument_count = 1 + LENGTH(fixed_arguments),
                       .words = strdup(options)};
    memcpy(job.arguments + 1, fixed_arguments, sizeof fixed_arguments);
    weir_status status = compile(&job, source, ptx, log, error);
    close_stream(job.input);
    close_stream(job.output);
    close_stream(job.messages);
    free(job.words);
    free(job.program);
    free(job.expanded);
    free(job.module);
    free(job.last_log);
    return status;
}
