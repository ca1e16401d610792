#include "sim/formulas/model.h"

#include "core/buffer.h"
#include "sim/events.h"
#include "sim/formulas/drivers.h"
#include "sim/formulas/layers.h"
#include "sim/formulas/processes.h"
#include "sim/formulas/samples.h"
#include "sim/formulas/scope.h"

#include <string.h>

/* The events go first, since a rule's kills can change the number of workers that hold them. */
/* clang-format off */
static es_stage *const STAGES[] = {
    es_record_events,
    es_update_drivers,
    es_decay_stocks,
    es_run_processes,
    NULL,
};
/* clang-format on */

es_status es_start_formulas(es_sim *sim) {
    ES_TRY(es_update_drivers(sim));
    return es_fill_stocks(sim);
}

static es_status follow_ground(es_sim *sim) {
    sim->formulas.versions[ES_RASTER_GROUND]++;
    return ES_OK;
}

static uint64_t hash_numbers(uint64_t hash, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        hash = es_key(hash, bits);
    }
    return hash;
}

static uint64_t digest(const es_sim *sim) {
    const es_formulas *f = &sim->formulas;
    uint64_t hash = hash_numbers(0, es_sim_drivers(sim), f->drivers.count);
    for (size_t i = 0; i < f->layers.count; i++)
        if (f->layers.items[i].layer.kind == ES_LAYER_STOCK && f->layers.items[i].values)
            hash = hash_numbers(hash_numbers(hash, &f->layers.items[i].scale, 1), f->layers.items[i].values,
                                es_cell_count(sim));
    return hash;
}

static void free_formulas(es_sim *sim) {
    es_formulas *f = &sim->formulas;
    for (size_t i = 0; i < f->layers.count; i++)
        es_buffer_release(f->layers.items[i].values);
    void *lists[] = {f->drivers.items,         f->layers.items,         f->processes.items,
                     f->series.items,          f->selection.rows.items, f->selection.values.items,
                     f->selection.chunks.items};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        free(lists[i]);
}

const es_model ES_FORMULAS = {
    .stages = STAGES,
    .fails_safely = true,
    .refit = follow_ground,
    .digest = digest,
    .start_logs = es_start_formula_logs,
    .free = free_formulas,
};
