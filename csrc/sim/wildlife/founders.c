#include "sim/wildlife/founders.h"

#include "core/distributions.h"
#include "sim/events.h"
#include "sim/formulas/queries.h"
#include "sim/formulas/scope.h"
#include "sim/genes.h"
#include "sim/lives.h"
#include "sim/wildlife/bodies.h"
#include "sim/wildlife/breeders.h"
#include "sim/wildlife/choices.h"
#include "sim/wildlife/places.h"

/* Either a table of them, or arrivals. */
typedef struct {
    es_arrivals arrivals;
    const es_founder *table;
} newcomers;

/* `company` is the size that the last group has so far. */
static es_founder describe(const es_sim *sim, const newcomers *n, int32_t i, int32_t company) {
    const float *x = n->arrivals.x, *y = n->arrivals.y;
    if (n->table)
        return n->table[i];
    bool has_room = company < sim->config.wild[n->arrivals.kind].groups.start_size;
    int32_t sex = n->arrivals.males == NULL ? -1 : n->arrivals.males[i] ? ES_MALE : ES_FEMALE;
    return (es_founder){x ? x[i] : NAN, x ? y[i] : NAN, NAN, sex,
                        i > 0 && has_room && (!x || (x[i] == x[i - 1] && y[i] == y[i - 1]))};
}

static es_status enter(es_sim *sim, int species, int32_t row, es_founder founder) {
    es_vec at = {founder.x, founder.y};
    if (isnan(at.x) && !founder.follows)
        ES_TRY(es_draw_place(sim, species, sim->counters.animals_made, &at));
    es_enter_life(sim, row, species, at);
    if (founder.sex >= 0)
        sim->animals.sex[row] = (uint8_t)founder.sex;
    if (founder.follows)
        es_enter_group(sim, row, row - 1);
    else
        es_found_group(sim, row);
    return es_draw_founder_genes(sim, row);
}

static es_status set_ages(es_sim *sim, const newcomers *n, es_row_span rows) {
    es_program *program = sim->wildlife.ways[n->arrivals.kind].habits.age;
    if (program) {
        ES_TRY(es_compute(sim, program, rows));
        ES_TRY(es_check_selected(sim, program, 0, 0, ES_MAX_STEPS * sim->config.dt, "from 0 to 1e9 steps"));
    }
    for (int32_t i = 0; i < rows.count; i++) {
        double age = n->table && !isnan(n->table[i].age) ? n->table[i].age
                     : program                           ? es_selected_values(sim, 0)[i]
                                                         : 0;
        es_touch_group(sim, rows.rows[i]); /* leaders go by age */
        sim->animals.born[rows.rows[i]] = es_now(sim) - (int32_t)(age / sim->config.dt + 0.5);
        sim->animals.weaned[rows.rows[i]] = es_is_past_weaning(sim, rows.rows[i]);
    }
    es_set_ages(sim, (es_range){*rows.rows, *rows.rows + rows.count});
    es_forget_dates(sim);
    return ES_OK;
}

static es_status add(es_sim *sim, const newcomers *n) {
    int32_t species = n->arrivals.kind, first = sim->animals.table.count;
    if (n->arrivals.count == 0)
        return ES_OK;
    int32_t count = (int32_t)n->arrivals.count;
    ES_TRY(n->arrivals.x ? ES_OK : es_weigh_cells(sim, species));
    ES_TRY(es_table_append(&sim->animals.table, count));
    for (int32_t i = 0, company = 0; i < count; i++) {
        es_founder founder = describe(sim, n, i, company);
        company = founder.follows ? company + 1 : 1;
        ES_TRY(enter(sim, species, first + i, founder));
    }
    sim->counters.species[species].added += count;
    ES_TRY(es_update_roster(sim));
    ES_TRY(set_ages(sim, n, es_newest_of(sim, species, count)));
    ES_TRY(es_update_groups(sim));
    for (int32_t row = first; row < first + count; row++)
        ES_TRY(es_record_origin(sim, row, -1, -1));
    return es_measure(sim, species, es_newest_of(sim, species, count), true);
}

es_status es_release(es_sim *sim, const es_arrivals *arrivals) {
    return add(sim, &(newcomers){*arrivals, NULL});
}

es_status es_place_wild_founders(es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++) {
        es_way_of_life *way = &sim->wildlife.ways[s];
        int64_t count = way->founders ? way->founder_count : sim->config.wild[s].count;
        newcomers founders = {{.kind = s, .count = count}, way->founders};
        ES_TRY(es_check_spawn(sim, &founders.arrivals));
        ES_TRY(add(sim, &founders));
        way->founders = NULL;
    }
    return ES_OK;
}

es_status es_immigrate(es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++) {
        es_program *program = sim->wildlife.ways[s].habits.immigration;
        es_random random = es_random_for(sim, s, ES_FOR_IMMIGRATION);
        double rate = 0;
        ES_TRY(program ? es_single_value(sim, program, 0, &rate) : ES_OK);
        /* As with births, the run stops after a step that passes max_animals, so more would only cost memory.
         */
        double mean = fmin(rate * sim->config.dt, 2. * ((double)sim->config.max_animals + 100));
        int64_t count = es_poisson(&random, mean);
        ES_TRY(
            es_release(sim, &(es_arrivals){.kind = s, .count = count < ES_MAX_ROWS ? count : ES_MAX_ROWS}));
    }
    return ES_OK;
}

static bool founder_valid(const es_sim *sim, const es_founder *one, bool is_first) {
    bool placed = isnan(one->x) ? isnan(one->y) : es_terrain_walkable(sim->terrain, (es_vec){one->x, one->y});
    return placed && !(one->age < 0 || one->age > ES_MAX_STEPS * sim->config.dt) && one->sex <= ES_MALE &&
           !(is_first && one->follows);
}

es_status es_sim_set_founders(es_sim *sim, int32_t species, int64_t count, const es_founder *founders) {
    if (sim->config.model != ES_WILDLIFE_MODEL || species < 0 || species >= sim->config.species_count ||
        count < 0)
        return es_fail(ES_ERROR_VALUE, "there is no wild species %d", species);
    for (int64_t i = 0; i < count; i++)
        if (!founder_valid(sim, &founders[i], i == 0))
            return es_fail(ES_ERROR_VALUE, "founder %lld has an impossible place, age or sex",
                           (long long)i + 1);
    sim->wildlife.ways[species].founders = founders;
    sim->wildlife.ways[species].founder_count = count;
    return ES_OK;
}
