/* DRAM: rows are scattered over channels and their banks. A bank picks one of its requests, opens
 * that row unless it is open, and then takes its turn on the channel's bus. Turning the bus
 * between reading and writing takes time. */
#include "cycle/machine.h"

static double nanosecond_cycles(const gpu *gpu, double nanoseconds) {
    return gpu_cycles(gpu, nanoseconds * 1e-9);
}

static uint64_t row_of(const machine *machine, const request *request) {
    return (request->line.line << machine->line_shift) / machine->gpu->dram_row_bytes;
}

static request *take_best(const machine *machine, dram_bank *bank) {
    const dram_policy *policy = &dram_policies[machine->gpu->dram_scheduler];
    request *best = bank->first, *before_best = NULL;
    uint64_t lowest = UINT64_MAX, seen = 0;
    for (request *at = bank->first, *before = NULL;
         at && lowest > 0 && seen < machine->gpu->dram_window;
         before = at, at = at->next_in_bank, seen++) {
        uint64_t rank = policy->rank((dram_candidate){
            row_of(machine, at) == bank->open_row, at->access ? at->access->awaited : 0,
            !before && bank->overtakings >= machine->gpu->dram_window});
        if (rank < lowest) {
            lowest = rank;
            best = at;
            before_best = before;
        }
    }
    *(before_best ? &before_best->next_in_bank : &bank->first) = best->next_in_bank;
    bank->overtakings = before_best ? bank->overtakings + 1 : 0;
    if (bank->last == best)
        bank->last = before_best;
    return best;
}

static event_handler serve_next;

/* dram_latency is that of a load that meets no queue and has to open its row. */
static void transfer(machine *machine, event *event) {
    const gpu *gpu = machine->gpu;
    dram_bank *bank = (dram_bank *)event;
    double bytes = SECTOR_BYTES * __builtin_popcount(bank->chosen->line.sectors);
    double cycles = bytes * (double)gpu->dram_channels / gpu_dram_bytes_per_cycle(gpu);
    bool writes = !bank->chosen->access;
    cycles += writes != bank->channel->is_writing ? nanosecond_cycles(gpu, gpu->dram_turn_ns) : 0;
    bank->channel->is_writing = writes;
    uint64_t start = take_turn(&bank->channel->bus_free, machine->calendar.now, cycles);
    uint64_t counted =
        gpu->l2_latency + mean_crossing(gpu) + (uint64_t)nanosecond_cycles(gpu, gpu->dram_row_ns);
    calendar_add(&machine->calendar, &bank->chosen->event,
                 start + gpu->dram_latency - MIN(counted, gpu->dram_latency), request_finish);
    calendar_add(&machine->calendar, event, (uint64_t)bank->channel->bus_free, serve_next);
}

static void serve_next(machine *machine, event *event) {
    const gpu *gpu = machine->gpu;
    dram_bank *bank = (dram_bank *)event;
    if (!(bank->busy = bank->first))
        return;
    const request *chosen = bank->chosen = take_best(machine, bank);
    uint64_t row = row_of(machine, chosen), time = machine->calendar.now;
    if (chosen->access) {
        chosen->access->counts->dram_requests++;
        chosen->access->counts->row_hits += row == bank->open_row;
    }
    if (row != bank->open_row)
        time = take_turn(&bank->channel->activation_free, time,
                         nanosecond_cycles(gpu, gpu->dram_activate_ns)) +
               (uint64_t)nanosecond_cycles(gpu, gpu->dram_row_ns);
    bank->open_row = row;
    calendar_add(&machine->calendar, event, time, transfer);
}

void dram_submit(machine *machine, request *request) {
    const gpu *gpu = machine->gpu;
    uint64_t row = row_of(machine, request), channel = scatter(row, gpu->dram_channels);
    dram_bank *bank = &machine->banks[channel * gpu->dram_banks +
                                      scatter(row / gpu->dram_channels, gpu->dram_banks)];
    bank->channel = &machine->channels[channel];
    *(bank->first ? &bank->last->next_in_bank : &bank->first) = request;
    bank->last = request;
    if (!bank->busy)
        serve_next(machine, &bank->event);
}
