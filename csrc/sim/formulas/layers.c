#include "sim/formulas/layers.h"

#include "core/buffer.h"
#include "core/elementary.h"
#include "core/values.h"
#include "sim/formulas/scope.h"
#include "terrain/distances.h"

#include <string.h>

#define LEAST_SCALE 0x1p-100 /* below it, a stock's values are multiplied out */

static es_layer_state *layer_at(const es_sim *sim, int32_t layer) {
    return layer >= 0 && (size_t)layer < sim->formulas.layers.count ? &sim->formulas.layers.items[layer]
                                                                    : NULL;
}

/* Shows programs a layer's new values. */
static void publish(es_sim *sim, int32_t number) {
    const es_layer_state *state = layer_at(sim, number);
    es_raster raster = {ES_F64, state->values, .scale = state->scale};
    if (state->layer.kind == ES_LAYER_SOURCE) {
        size_t bytes = es_cell_count(sim) * (state->layer.source_type == ES_F64   ? 8
                                             : state->layer.source_type == ES_F32 ? 4
                                                                                  : 1);
        raster = (es_raster){state->layer.source_type,
                             (const char *)state->layer.source + state->source_number * bytes, .scale = 1};
    }
    sim->formulas.rasters[ES_TERRAIN_RASTERS + number] = raster;
    sim->formulas.versions[ES_TERRAIN_RASTERS + number]++;
}

static es_status new_cells(const es_sim *sim, const es_layer_state *state, double **values) {
    *values = es_buffer_create(es_cell_count(sim) * sizeof **values);
    return *values ? ES_OK : es_fail(ES_ERROR_MEMORY, "out of memory for the layer %s", state->layer.name);
}

/* Leaves a held view its buffer. */
static es_status own_values(es_sim *sim, int32_t number) {
    es_layer_state *state = layer_at(sim, number);
    double *values;
    if (state->values && !es_buffer_shared(state->values))
        return ES_OK;
    ES_TRY(new_cells(sim, state, &values));
    if (state->values)
        memcpy(values, state->values, es_cell_count(sim) * sizeof *values);
    es_buffer_release(state->values);
    state->values = values;
    publish(sim, number);
    return ES_OK;
}

typedef struct {
    const es_program *program;
    double *values;
} filling;

static void fill_part(void *context, int part, int parts) {
    const filling *job = context;
    es_range share =
        es_share(job->program->scope.raster_columns * job->program->scope.raster_rows, part, parts);
    int32_t cells[ES_LANES];
    for (int32_t first = share.begin; first < share.end; first += ES_LANES) {
        int count = es_min_int(ES_LANES, share.end - first);
        for (int i = 0; i < ES_LANES; i++)
            cells[i] = first + i;
        es_evaluate(job->program, part, cells, count);
        memcpy(job->values + first, es_output(job->program, part, 0), count * sizeof *job->values);
    }
}

/* A source may lack values where nobody can stand, and so may what follows from it. */
static es_status check_cells(const es_sim *sim, const es_layer_state *state) {
    bool stock = state->layer.kind == ES_LAYER_STOCK;
    for (size_t cell = 0; cell < es_cell_count(sim); cell++) {
        double *value = &state->values[cell];
        if (isnan(*value) && !es_ground_walkable(sim->terrain->rasters.ground[cell]))
            *value = state->layer.kind == ES_LAYER_FORMULA ? NAN : 0;
        else if (isnan(*value) || (stock && isinf(*value)))
            return es_report_fault(sim, (es_fault){state->layer.program, (int32_t)cell, 0, .value = *value},
                                   "finite");
    }
    return ES_OK;
}

static es_status compute(es_sim *sim, int32_t number) {
    es_layer_state *state = layer_at(sim, number);
    es_program *program = state->layer.program;
    es_scope scope = es_scope_of(sim, NULL);
    scope.raster_count = ES_TERRAIN_RASTERS + number;
    int parts = es_usable_threads(es_min_int(sim->execution.threads, (int32_t)(es_cell_count(sim) >> 14)));
    uint64_t sources = es_version_of_rasters(sim, program->rasters_read);
    ES_TRY(es_prepare(program, &scope, parts));
    if (sources == state->computed_from && !program->changed)
        return ES_OK;
    state->computed_from = 0; /* until it has succeeded */
    ES_TRY(own_values(sim, number));
    es_parallel(parts, fill_part, &(filling){program, state->values});
    ES_TRY(check_cells(sim, state));
    if (state->layer.kind == ES_LAYER_DISTANCE)
        ES_TRY(es_measure_distances(state->values, scope.raster_columns, scope.raster_rows, scope.cell_size));
    state->computed_from = sources;
    publish(sim, number);
    return ES_OK;
}

static es_status choose_source(es_sim *sim, int32_t number) {
    es_layer_state *state = layer_at(sim, number);
    double chosen;
    ES_TRY(es_single_value(sim, state->layer.program, 0, &chosen));
    if (chosen >= state->layer.source_count)
        return es_fail(ES_ERROR_VALUE, "the layer %s has no raster %g", state->layer.name, chosen);
    if (state->source_number != (int32_t)chosen) {
        state->source_number = (int32_t)chosen;
        publish(sim, number);
    }
    return ES_OK;
}

es_status es_refresh_layers(es_sim *sim, uint64_t wanted) {
    const es_layer_state *layers = sim->formulas.layers.items;
    int32_t count = (int32_t)sim->formulas.layers.count;
    for (int32_t number = count - 1; number >= 0; number--)
        if (wanted >> (ES_TERRAIN_RASTERS + number) & 1 && layers[number].layer.kind != ES_LAYER_STOCK)
            wanted |= layers[number].layer.program->rasters_read;
    for (int32_t number = 0; number < count; number++)
        if (wanted >> (ES_TERRAIN_RASTERS + number) & 1 && layers[number].layer.kind != ES_LAYER_STOCK)
            ES_TRY(layers[number].layer.kind == ES_LAYER_SOURCE ? choose_source(sim, number)
                                                                : compute(sim, number));
    return ES_OK;
}

es_status es_fill_stocks(es_sim *sim) {
    for (int32_t number = 0; layer_at(sim, number); number++)
        if (layer_at(sim, number)->layer.kind == ES_LAYER_STOCK) {
            ES_TRY(es_refresh_layers(sim, layer_at(sim, number)->layer.program->rasters_read));
            ES_TRY(compute(sim, number));
        }
    return ES_OK;
}

/* One factor stands for the decay of all cells, so a step costs the same on any map. */
static es_status decay(es_sim *sim, int32_t number) {
    es_layer_state *state = layer_at(sim, number);
    double rate, kept;
    ES_TRY(es_single_value(sim, state->layer.decay, 0, &rate));
    es_exps(false, 1, &(double){-rate * sim->config.dt}, &kept);
    double scale = state->scale * kept;
    if (scale < LEAST_SCALE) {
        ES_TRY(own_values(sim, number));
        for (size_t cell = 0; cell < es_cell_count(sim); cell++) {
            double value = state->values[cell] * scale;
            state->values[cell] = fabs(value) < 1e-200 ? 0 : value; /* no slow subnormals */
        }
        scale = 1;
    }
    state->scale = scale;
    publish(sim, number);
    return ES_OK;
}

es_status es_decay_stocks(es_sim *sim) {
    for (int32_t number = 0; layer_at(sim, number); number++)
        ES_TRY(layer_at(sim, number)->layer.decay ? decay(sim, number) : ES_OK);
    return ES_OK;
}

es_status es_deposit(es_sim *sim, int32_t layer, const es_table *table, int32_t count, const int32_t *rows,
                     const double *amounts) {
    const es_layer_state *state = layer_at(sim, layer);
    ES_TRY(own_values(sim, layer));
    for (int32_t i = 0; i < count; i++)
        state
            ->values[es_terrain_cell(sim->terrain, (es_vec){es_xs(table)[rows[i]], es_ys(table)[rows[i]]})] +=
            amounts[i] / state->scale;
    publish(sim, layer);
    return ES_OK;
}

void es_copy_layer(const es_sim *sim, int32_t layer, double *values) {
    const es_raster raster = sim->formulas.rasters[ES_TERRAIN_RASTERS + layer];
    for (size_t cell = 0, cells = es_cell_count(sim); cell < cells; cell++)
        values[cell] = es_value_at(raster.type, raster.values, cell) * raster.scale;
}

static bool layer_valid(const es_layer *layer) {
    bool has_source =
        layer->source && layer->source_count > 0 &&
        (layer->source_type == ES_U8 || layer->source_type == ES_F32 || layer->source_type == ES_F64);
    return layer->name && strlen(layer->name) < ES_NAME_BYTES && layer->program &&
           (unsigned)layer->kind <= ES_LAYER_STOCK && (layer->kind != ES_LAYER_SOURCE || has_source) &&
           (layer->kind == ES_LAYER_STOCK || !layer->decay);
}

es_status es_sim_add_layer(es_sim *sim, const es_layer *layer) {
    es_formulas *f = &sim->formulas;
    if (!layer_valid(layer) || es_first_forage_raster(sim) + sim->config.forage_count >= ES_MAX_RASTERS ||
        sim->recorder)
        return es_fail(ES_ERROR_VALUE, "a layer is invalid, or there are too many");
    if (!ES_PUSH(f->layers, (es_layer_state){.layer = *layer, .scale = 1, .source_number = -1}))
        return es_fail(ES_ERROR_MEMORY, "out of memory for a layer");
    return es_end_change(sim, layer->kind == ES_LAYER_STOCK ? own_values(sim, (int32_t)f->layers.count - 1)
                                                            : ES_OK);
}

es_status es_layer_view(es_sim *sim, int32_t layer, int32_t *source_number, void **values) {
    const es_layer_state *state = layer_at(sim, layer);
    if (state == NULL)
        return es_fail(ES_ERROR_VALUE, "there is no layer %d", layer);
    ES_TRY(es_sim_sound(sim));
    ES_TRY(es_refresh_layers(sim, UINT64_C(1) << (ES_TERRAIN_RASTERS + layer)));
    *source_number = state->source_number;
    if (state->scale == 1) {
        *values = state->values ? es_buffer_retain(state->values) : NULL;
        return ES_OK;
    }
    double *decayed;
    ES_TRY(new_cells(sim, state, &decayed));
    es_copy_layer(sim, layer, decayed);
    *values = decayed;
    return ES_OK;
}

void *es_stock_view(const es_sim *sim, int32_t layer, double *scale) {
    const es_layer_state *state = layer_at(sim, layer);
    if (state == NULL || state->layer.kind != ES_LAYER_STOCK || state->values == NULL)
        return NULL;
    *scale = state->scale;
    return es_buffer_retain(state->values);
}

es_status es_restore_stock(es_sim *sim, int32_t layer, const double *values, double scale) {
    es_layer_state *state = layer_at(sim, layer);
    bool valid = state && state->layer.kind == ES_LAYER_STOCK && scale >= LEAST_SCALE && scale <= 1;
    for (size_t cell = 0; valid && cell < es_cell_count(sim); cell++)
        valid = isfinite(values[cell]);
    if (!valid)
        return es_fail(ES_ERROR_VALUE, "layer %d takes no deposits, or has impossible values", layer);
    ES_TRY(own_values(sim, layer));
    memcpy(state->values, values, es_cell_count(sim) * sizeof *values);
    state->scale = scale;
    publish(sim, layer);
    return ES_OK;
}
