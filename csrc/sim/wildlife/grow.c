#include "sim/wildlife/grow.h"

#include "core/elementary.h"
#include "sim/formulas/scope.h"
#include "sim/logs.h"
#include "sim/wildlife/blocks.h"
#include "sim/wildlife/cells.h"

#include <string.h>

enum { CAPACITY, GROWTH };

int64_t es_lay_out_patches(es_sim *sim) {
    const es_rasters *r = &sim->terrain->rasters;
    int64_t end = 0;
    for (int kind = 0; kind < sim->config.forage_count; kind++) {
        es_patchwork *p = &sim->wildlife.patchworks[kind];
        double cells = nearbyint((double)sim->config.forages[kind].patch_size / r->cell_size);
        p->side = (int32_t)fmax(1, fmin(cells, es_max_int(r->columns, r->rows)));
        p->columns = (r->columns + p->side - 1) / p->side;
        p->lines = (r->rows + p->side - 1) / p->side;
        p->rows.begin = kind ? p[-1].rows.end : 0;
        end += (int64_t)p->columns * p->lines;
        p->rows.end = end < ES_MAX_ROWS ? (int32_t)end : ES_MAX_ROWS;
    }
    return end;
}

static void add_cells(const es_sim *sim, const es_patchwork *p, int32_t first, int count, double *land) {
    const es_forage *f = &sim->forage;
    const double *capacity = es_output(p->formulas.of_cells, 0, CAPACITY),
                 *growth = es_output(p->formulas.of_cells, 0, GROWTH);
    for (int32_t i = 0, columns = sim->terrain->rasters.columns; i < count; i++) {
        if (!es_is_land(sim, first + i))
            continue;
        int32_t row =
            p->rows.begin + (first + i) / columns / p->side * p->columns + (first + i) % columns / p->side;
        land[row]++;
        f->cell_capacity[row] += capacity[i];
        f->cell_growth[row] += capacity[i] * growth[i];
    }
}

/* Gives each patch its area, and the means of the factors that differ between its cells. */
static es_status survey(const es_sim *sim, const es_patchwork *p) {
    const es_forage *f = &sim->forage;
    double *land = f->asked, size = sim->terrain->rasters.cell_size;
    for (int32_t row = p->rows.begin; row < p->rows.end; row++)
        land[row] = f->cell_capacity[row] = f->cell_growth[row] = 0;
    for (int32_t first = 0, cells = (int32_t)es_cell_count(sim); first < cells; first += ES_LANES) {
        int count = es_min_int(ES_LANES, cells - first);
        ES_TRY(es_evaluate_cells(sim, p->formulas.of_cells, first, count));
        add_cells(sim, p, first, count, land);
    }
    for (int32_t row = p->rows.begin; row < p->rows.end; row++) {
        f->area[row] = (float)(land[row] * size * size);
        f->cell_growth[row] = f->cell_capacity[row] > 0 ? f->cell_growth[row] / f->cell_capacity[row] : 0;
        f->cell_capacity[row] /= fmax(land[row], 1);
    }
    return ES_OK;
}

static es_status read_world_factors(es_sim *sim, es_program *program, double *factors) {
    ES_TRY(es_single_value(sim, program, 0, &factors[CAPACITY]));
    factors[GROWTH] = *es_output(program, 0, GROWTH);
    if (!(factors[GROWTH] >= 0 && factors[GROWTH] <= ES_LARGEST))
        return es_report_fault(sim, (es_fault){program, .output = GROWTH, .value = factors[GROWTH]},
                               "finite and at least 0");
    return ES_OK;
}

/* A patch that could hold nothing, and now can, starts from a share of its capacity. */
static es_status renew_capacities(es_sim *sim, int kind, double starting_share) {
    es_patchwork *p = &sim->wildlife.patchworks[kind];
    const es_forage *f = &sim->forage;
    double factors[2];
    bool stale;
    if (p->formulas.of_cells == NULL)
        return es_fail(ES_ERROR_VALUE, "forage %d has no formulas", kind);
    ES_TRY(read_world_factors(sim, p->formulas.of_world, factors));
    ES_TRY(es_prepare_cells(sim, p->formulas.of_cells, &p->computed_from, &stale));
    if (!stale && factors[CAPACITY] == p->factors[CAPACITY] && factors[GROWTH] == p->factors[GROWTH])
        return ES_OK;
    ES_TRY(stale ? survey(sim, p) : ES_OK);
    memcpy(p->factors, factors, sizeof factors);
    for (int32_t row = p->rows.begin; row < p->rows.end; row++) {
        double capacity = factors[CAPACITY] * f->cell_capacity[row];
        if (f->capacity[row] == 0)
            f->amount[row] = starting_share * capacity;
        f->capacity[row] = capacity;
        f->growth[row] = factors[GROWTH] * f->cell_growth[row];
    }
    return ES_OK;
}

/* The middle of a patch's stretch of one axis, which the world's edge may cut short. */
static float middle(const es_sim *sim, const es_patchwork *p, int32_t place, int32_t cells) {
    return (float)(place * p->side + es_min_int((place + 1) * p->side, cells)) / 2 *
           sim->terrain->rasters.cell_size;
}

es_status es_sow(es_sim *sim) {
    es_forage *f = &sim->forage;
    ES_TRY(es_table_append(&f->table, es_lay_out_patches(sim)));
    for (int kind = 0; kind < sim->config.forage_count; kind++) {
        const es_patchwork *p = &sim->wildlife.patchworks[kind];
        for (int32_t row = p->rows.begin; row < p->rows.end; row++) {
            f->id[row] = ES_FIRST_PATCH_ID + row;
            f->kind[row] = (uint8_t)kind;
            f->x[row] = middle(sim, p, (row - p->rows.begin) % p->columns, sim->terrain->rasters.columns);
            f->y[row] = middle(sim, p, (row - p->rows.begin) / p->columns, sim->terrain->rasters.rows);
        }
        ES_TRY(renew_capacities(sim, kind, 1));
    }
    return ES_OK;
}

/* By the exact solution of logistic growth. */
static void grow_block(const es_sim *sim, int32_t first, int count) {
    const double *capacity = sim->forage.capacity + first, *growth = sim->forage.growth + first;
    double exponents[ES_LANES], lag[ES_LANES], *amount = sim->forage.amount + first;
    if (count <= 0)
        return;
    for (int i = 0; i < count; i++)
        exponents[i] = -growth[i] * sim->config.dt;
    es_exps(sim->execution.vector, count, exponents, lag);
    for (int i = 0; i < count; i++) {
        double divisor = amount[i] * (1 - lag[i]) + capacity[i] * lag[i];
        amount[i] = divisor > 0 ? amount[i] * (capacity[i] / divisor) : 0;
    }
}

static void grow_stretch(void *sim, int part, es_range rows) {
    (void)part;
    for (int32_t first = rows.begin; first < rows.end; first += ES_LANES)
        grow_block(sim, first, es_min_int(ES_LANES, rows.end - first));
}

es_status es_grow(es_sim *sim) {
    for (int kind = 0; kind < sim->config.forage_count; kind++)
        ES_TRY(renew_capacities(sim, kind, sim->config.forages[kind].residue));
    es_run_in_stretches(sim, sim->forage.table.count, grow_stretch, sim);
    return ES_OK;
}

static es_status sample_forage(es_sim *sim) {
    const es_forage *f = &sim->forage;
    double totals[ES_MAX_FORAGES] = {0};
    for (int32_t row = 0; row < f->table.count; row++)
        totals[f->kind[row]] += f->amount[row] * f->area[row];
    return es_log_numbers(sim, &sim->recorder->forage, totals, sim->config.forage_count);
}

es_status es_start_forage_log(es_sim *sim, const es_recording *recording) {
    ES_TRY(es_add_number_log(sim, &sim->recorder->forage, "counts/forage", sim->config.forage_count));
    return es_add_sampler(sim->recorder, sample_forage, recording->counts, recording);
}
