#include "sim/wildlife/choices.h"

#include "sim/claims.h"
#include "sim/formulas/queries.h"

es_status es_compute(es_sim *sim, es_program *program, es_row_span among) {
    sim->formulas.selection.count = 0;
    es_query query = {ES_TABLE_animals, .values = program};
    return among.count ? es_run_query_among(sim, &query, among.rows, among.count, 0, 0) : ES_OK;
}

es_status es_choose_by_rate(es_sim *sim, es_program *rate, es_row_span among, es_purpose purpose,
                            es_row_span *chosen) {
    *chosen = (es_row_span){0};
    if (rate == NULL || among.count == 0)
        return ES_OK;
    es_query query = {ES_TABLE_animals, .rate = rate};
    ES_TRY(es_run_query_among(sim, &query, among.rows, among.count, sim->config.dt, purpose));
    *chosen = (es_row_span){sim->formulas.selection.rows.items, sim->formulas.selection.count};
    return ES_OK;
}

es_status es_queue_by_priority(es_sim *sim, es_row_span rows) {
    es_claims *queue = &sim->wildlife.queue;
    queue->count = 0;
    ES_EACH_ROW (row, rows)
        if (!ES_PUSH(*queue, (es_claim){.row = row}))
            return es_out_of_memory(sim);
    es_sort_claims(sim, queue);
    return ES_OK;
}

es_status es_index_places(es_sim *sim, es_row_span among, float radius, bool at_home) {
    es_wildlife *w = &sim->wildlife;
    const es_animals a = sim->animals;
    if (!ES_RESERVE(w->x, (size_t)among.count + 1) || !ES_RESERVE(w->y, (size_t)among.count + 1))
        return es_out_of_memory(sim);
    for (int32_t i = 0; i < among.count; i++) {
        int32_t row = among.rows[i];
        bool home = at_home && a.settled[row];
        w->x.items[i] = (home ? a.home_x : a.x)[row];
        w->y.items[i] = (home ? a.home_y : a.y)[row];
    }
    es_points points = {.x = w->x.items,
                        .y = w->y.items,
                        .count = among.count,
                        .width = sim->terrain->width,
                        .height = sim->terrain->height,
                        .radius = radius,
                        .thrifty = true};
    ES_TRY(es_grid_build(&w->grid, &points, 1, sim->execution.vector));
    for (int32_t entry = 0; entry < among.count; entry++)
        w->grid.row[entry] = among.rows[w->grid.row[entry]];
    return ES_OK;
}
