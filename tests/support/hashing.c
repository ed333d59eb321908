/* The program is shared code, so that devices do its vertex phase too. */
#include "hashing.h"

#include <math.h>

// clang-format off
WEIR_SHARED(shared,
/* A message of any type. Reals are kept small enough for every sum of them to be exact. */
typedef union number {
    uint64_t integer;
    double real;
} number;

typedef struct rules {
    uint64_t largest; /* integer message, or 0 for reals */
    uint32_t reduction, trigger;
} rules;

typedef struct hashed_state {
    uint64_t hash;
    number message;
} hashed_state;

static number either(const rules *given, uint64_t integer, double real) {
    number made = {integer & given->largest};
    if (!given->largest)
        made.real = real;
    return made;
}

static number identity(const rules *given) {
    return given->reduction == WEIR_MIN ? either(given, UINT64_MAX, INFINITY)
                                        : either(given, 0, given->reduction == WEIR_MAX ? -INFINITY : 0);
}

static number reduce(const rules *given, number a, number b) {
    bool less = given->largest ? a.integer < b.integer : a.real < b.real;
    if (given->reduction == WEIR_MIN || given->reduction == WEIR_MAX)
        return less == (given->reduction == WEIR_MIN) ? a : b;
    return either(given, given->reduction == WEIR_OR ? a.integer | b.integer : a.integer + b.integer,
                  a.real + b.real);
}

static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 31 ^ 1) * UINT64_C(0x9e3779b97f4a7c15);
    return bits ^ bits >> 29;
}

static void absorb(hashed_state *state, uint64_t value) {
    state->hash = mix(state->hash ^ value);
}

/* Adding zero makes the two zeros one. */
static void absorb_real(hashed_state *state, double value) {
    number bits = {.real = value + 0.0};
    absorb(state, bits.integer);
}

static number next_message(const rules *given, const hashed_state *state) {
    if (given->trigger == WEIR_ON_FIRST_MESSAGE)
        return either(given, 7, 7);
    uint64_t drawn = mix(state->hash);
    number next = mix(drawn) % 10 == 0 ? identity(given)
                                       : either(given, drawn, (double)(drawn % 101) - 50);
    return given->trigger == WEIR_ON_IMPROVEMENT ? reduce(given, state->message, next) : next;
}

/* Few vertices stay active after rounds 0 and 6: frontiers swell, shrink and swell. */
static bool advance(weir_vertex *vertex, hashed_state *state) {
    absorb(state, (uint64_t)vertex->index << 32 | vertex->round);
    absorb_real(state, vertex->out_weight);
    absorb_real(state, vertex->input);
    for (int i = 0; i < WEIR_SUMS; i++) {
        absorb_real(state, vertex->totals[i]);
        vertex->sums[i] += (double)(state->hash % 8);
    }
    state->message = next_message(vertex->parameters, state);
    return vertex->input > 0 || vertex->round % 6 != 0 || state->hash % 1000 == 0;
}

static bool start(weir_vertex *vertex, hashed_state *state) {
    state->message = identity(vertex->parameters);
    return advance(vertex, state);
}

static bool apply_integer(weir_vertex *vertex, hashed_state *state, uint64_t reduced) {
    absorb(state, reduced);
    return advance(vertex, state);
}

static bool apply_real(weir_vertex *vertex, hashed_state *state, double reduced) {
    absorb_real(state, reduced);
    return advance(vertex, state);
}

static uint64_t send_integer(weir_vertex *vertex, const hashed_state *state) {
    (void)vertex;
    return state->message.integer;
}

static double send_real(weir_vertex *vertex, const hashed_state *state) {
    (void)vertex;
    return state->message.real;
})
// clang-format on

WEIR_VERTEX_PHASE(in_u32, shared, rules, hashed_state, uint32_t, start, apply_integer, send_integer)
WEIR_VERTEX_PHASE(in_u64, shared, rules, hashed_state, uint64_t, start, apply_integer, send_integer)
WEIR_VERTEX_PHASE(in_f32, shared, rules, hashed_state, float, start, apply_real, send_real)
WEIR_VERTEX_PHASE(in_f64, shared, rules, hashed_state, double, start, apply_real, send_real)

const hashing_kind hashing_kinds[HASHING_KINDS] = {
    {WEIR_F64, WEIR_WEIGHT_MULTIPLY, WEIR_SUM, WEIR_ON_EVERY_ROUND},
    {WEIR_U32, WEIR_WEIGHT_ADD, WEIR_MIN, WEIR_ON_IMPROVEMENT},
    {WEIR_U64, WEIR_WEIGHT_IGNORE, WEIR_OR, WEIR_ON_MESSAGE},
    {WEIR_F32, WEIR_WEIGHT_MIN, WEIR_MAX, WEIR_ON_MESSAGE},
    {WEIR_U64, WEIR_WEIGHT_MULTIPLY, WEIR_SUM, WEIR_ON_EVERY_ROUND},
    {WEIR_U32, WEIR_WEIGHT_IGNORE, WEIR_MAX, WEIR_ON_FIRST_MESSAGE},
};

#define COMBINED(combine, message, weight)                                                         \
    ((combine) == WEIR_WEIGHT_ADD        ? (message) + (weight)                                    \
     : (combine) == WEIR_WEIGHT_MULTIPLY ? (message) * (weight)                                    \
     : (combine) == WEIR_WEIGHT_MIN      ? MIN(message, weight)                                    \
                                         : (message))

static number combine(const weir_program *program, number message, double weight) {
    return either(program->parameters,
                  COMBINED(program->combine, message.integer, (uint64_t)weight),
                  COMBINED(program->combine, message.real, weight));
}

static bool equal(const rules *given, number a, number b) {
    return given->largest ? a.integer == b.integer : a.real == b.real;
}

typedef struct simulated_vertex {
    weir_vertex shown;
    hashed_state state;
    number inbox, before; /* the reduction now, and as the round began */
    bool active;
} simulated_vertex;

static void simulate_edge_phase(const plain_graph *plain, const weir_program *program,
                                simulated_vertex *vertices) {
    const rules *given = program->parameters;
    for (simulated_vertex *vertex = vertices; vertex < vertices + plain->vertices; vertex++) {
        if (program->trigger == WEIR_ON_EVERY_ROUND || program->trigger == WEIR_ON_MESSAGE)
            vertex->inbox = identity(given);
        vertex->before = vertex->inbox;
    }
    for (const plain_arc *arc = plain->arcs; arc < plain->arcs + plain->arc_count; arc++) {
        number message = vertices[arc->source].state.message, *inbox = &vertices[arc->target].inbox;
        if (vertices[arc->source].active && !equal(given, message, identity(given)))
            *inbox = reduce(given, *inbox, combine(program, message, arc->weight));
    }
}

static void simulate_vertex_phase(const plain_graph *plain, const rules *given,
                                  simulated_vertex *vertices, weir_round *round) {
    weir_round next = {.number = round->number};
    for (simulated_vertex *vertex = vertices; vertex < vertices + plain->vertices; vertex++) {
        weir_vertex shown = vertex->shown;
        shown.round = round->number;
        memcpy(shown.totals, round->totals, sizeof shown.totals);
        if (round->number == 0)
            vertex->active = start(&shown, &vertex->state);
        else if (given->trigger != WEIR_ON_EVERY_ROUND &&
                 equal(given, vertex->inbox, vertex->before))
            vertex->active = false;
        else if (given->largest)
            vertex->active = apply_integer(&shown, &vertex->state, vertex->inbox.integer);
        else
            vertex->active = apply_real(&shown, &vertex->state, vertex->inbox.real);
        next.active += vertex->active;
        for (int i = 0; i < WEIR_SUMS; i++)
            next.totals[i] += shown.sums[i];
    }
    *round = next;
}

static bool keep_round(void *data, weir_round *round) {
    hashing *hashing = data;
    hashing->last = *round;
    if (hashing->cancelled && round->number == hashing->cancelled_round)
        weir_cancel(hashing->cancelled);
    return round->number == HASHING_LAST_ROUND;
}

hashing *hashing_make(hashing_kind kind) {
    static const struct {
        const weir_phase *phase;
        uint64_t largest;
    } types[] = {[WEIR_U32] = {&in_u32, UINT32_MAX},
                 [WEIR_U64] = {&in_u64, UINT64_MAX},
                 [WEIR_F32] = {&in_f32, 0},
                 [WEIR_F64] = {&in_f64, 0}};
    hashing *made = test_allocate(1, sizeof *made);
    rules *given = test_allocate(1, sizeof *given);
    *given = (rules){types[kind.message].largest, kind.reduce, kind.trigger};
    made->program = (weir_program){.name = "hashing",
                                   .vertex_phase = types[kind.message].phase,
                                   .combine = kind.combine,
                                   .reduce = kind.reduce,
                                   .trigger = kind.trigger,
                                   .kind = WEIR_COUNTS,
                                   .parameters = given,
                                   .needs_out_weight = true,
                                   .done = keep_round,
                                   .data = made};
    return made;
}

hashing *hashing_simulate(hashing_kind kind, const plain_graph *plain, const uint32_t *positions) {
    hashing *made = hashing_make(kind);
    weir_program *program = &made->program;
    const rules *given = program->parameters;
    simulated_vertex *vertices = test_allocate(plain->vertices, sizeof *vertices);
    for (uint32_t index = 0; index < plain->vertices; index++)
        vertices[positions[index]] = (simulated_vertex){
            .shown = {.index = index, .parameters = given}, .inbox = identity(given)};
    for (const plain_arc *arc = plain->arcs; arc < plain->arcs + plain->arc_count; arc++)
        vertices[arc->source].shown.out_weight +=
            kind.combine == WEIR_WEIGHT_IGNORE ? 1 : arc->weight;
    weir_input *inputs = test_allocate(3, sizeof *inputs);
    for (program->inputs = inputs; program->input_count < 3; program->input_count++) {
        uint32_t position = program->input_count % 2 ? plain->vertices / 2 : 5;
        inputs[program->input_count] = (weir_input){plain->ids[position], 0.5};
        vertices[position].shown.input += 0.5;
    }

    weir_round *round = &made->expected;
    simulate_vertex_phase(plain, given, vertices, round);
    while (round->active > 0 && round->number < HASHING_LAST_ROUND) {
        round->number++;
        simulate_edge_phase(plain, program, vertices);
        simulate_vertex_phase(plain, given, vertices, round);
    }
    made->hashes = test_allocate(plain->vertices, sizeof *made->hashes);
    for (uint32_t index = 0; index < plain->vertices; index++)
        made->hashes[index] = vertices[positions[index]].state.hash;
    return made;
}

weir_status hashing_check(hashing *hashing, weir_graph *graph, weir_error *error) {
    const weir_program *program = &hashing->program;
    weir_result *result = NULL;
    weir_status status = weir_run(graph, program, &result, error);
    if (status != WEIR_OK) {
        ck_assert_ptr_null(result);
        return status;
    }
    const weir_round *last = &hashing->last, *expected = &hashing->expected;
    bool same = last->number == expected->number && last->active == expected->active &&
                last->totals[0] == expected->totals[0];
    hashed_state states[4096];
    uint32_t vertices = weir_graph_describe(graph)->vertices;
    for (uint32_t first = 0, count = 0; first < vertices && status == WEIR_OK; first += count) {
        count = MIN(vertices - first, (uint32_t)LENGTH(states));
        status = weir_result_read_states(result, first, count, states, error);
        for (uint32_t i = 0; i < count; i++)
            same &= states[i].hash == hashing->hashes[first + i];
    }
    weir_result_free(result);
    REQUIRE(same, "combine %d, reduce %d, trigger %d differs from the simulation", program->combine,
            program->reduce, program->trigger);
    return status;
}
