/* Columns and goals written from outside. */
#include "sim/sim.h"

#include <string.h>

/* What the simulation keeps in step with other columns; writing one alone would make them disagree. */
static const char *const FIXED[] = {"id",         "species",  "metabolism", "aim",  "goal_x",
                                    "goal_y",     "born",     "until",      "due",  "sire",
                                    "sire_genes", "pregnant", "sprinting",  "area", "died"};

typedef struct {
    es_table *table;
    int32_t count;
    const int32_t *columns;
    const void *const *values;
} edit;

/* The values that a column will have, or NULL if the table lacks it. */
static const void *edited(const edit *e, const char *name) {
    int column = es_table_find(e->table, name);
    for (int32_t i = e->count - 1; i >= 0; i--)
        if (e->columns[i] == column)
            return e->values[i];
    return column < 0 ? NULL : e->table->columns[column].data;
}

/* Of some tables only a few columns can be written. */
static bool is_open(const es_sim *sim, const es_table *table, const char *name) {
    const char *few = table == &sim->grass.table     ? ",amount,"
                      : table == &sim->bees.table    ? ",patch_x,patch_y,plant,task,"
                      : table == &sim->hives.table   ? ",honey,pollen,"
                      : table == &sim->flowers.table ? ",x,y,nectar,pollen,pollinated,"
                                                     : NULL;
    return few == NULL || es_is_listed(few, name);
}

static es_status check_column(const es_sim *sim, const edit *e, int32_t i) {
    const es_column_info *info = es_table_column(e->table, e->columns[i]);
    if (info == NULL || info->scratch || e->values[i] == NULL)
        return es_fail(ES_ERROR_VALUE, "%s has no column %d", e->table->name, e->columns[i]);
    bool fixed = !info->own && !is_open(sim, e->table, info->name);
    for (size_t k = 0; k < sizeof FIXED / sizeof *FIXED && !info->own; k++)
        fixed |= strcmp(info->name, FIXED[k]) == 0;
    if (fixed)
        return es_fail(ES_ERROR_VALUE, "%s.%s cannot be edited", e->table->name, info->name);
    return es_table_check(e->table, e->columns[i], e->values[i], e->table->count);
}

static es_status check_places(const es_sim *sim, const edit *e) {
    const float *x = edited(e, "x"), *y = edited(e, "y");
    if (x == es_xs(e->table) && y == es_ys(e->table))
        return ES_OK;
    for (int32_t row = 0; row < e->table->count; row++)
        if (!es_terrain_walkable(sim->terrain, (es_vec){x[row], y[row]}))
            return es_fail(ES_ERROR_VALUE, "%s: row %d at (%g, %g) is not on walkable ground", e->table->name,
                           row, x[row], y[row]);
    return ES_OK;
}

es_status es_check_memory(const es_sim *sim, const char *name, const float *points, int32_t slots) {
    for (size_t i = 0; i < (size_t)sim->animals.table.count * slots; i++) {
        es_vec at = {points[2 * i], points[2 * i + 1]};
        if (!(isnan(at.x) && isnan(at.y)) && !es_terrain_contains(sim->terrain, at))
            return es_fail(ES_ERROR_VALUE, "animals.%s: (%g, %g) is outside the world", name, at.x, at.y);
    }
    return ES_OK;
}

static es_status check_memory(const es_sim *sim, const edit *e, const char *name, int32_t slots,
                              const float *now) {
    const float *points = edited(e, name);
    return points == now ? ES_OK : es_check_memory(sim, name, points, slots);
}

static es_status check_animals(const es_sim *sim, const edit *e) {
    const es_animals *a = &sim->animals;
    const float *age = edited(e, "age"), *east = edited(e, "heading_x"), *north = edited(e, "heading_y");
    const uint8_t *sex = edited(e, "sex");
    for (int32_t row = 0; row < a->table.count; row++) {
        if (age[row] != a->age[row] && age[row] / sim->config.dt > ES_MAX_STEPS)
            return es_fail(ES_ERROR_VALUE, "animals.age: %g s is more than %d steps", age[row], ES_MAX_STEPS);
        if (fabsf(es_length2((es_vec){east[row], north[row]}) - 1) > 0.01f)
            return es_fail(ES_ERROR_VALUE, "animals.heading_x and heading_y: row %d is no unit vector", row);
        if (a->pregnant[row] && sex[row] != ES_FEMALE)
            return es_fail(ES_ERROR_VALUE, "animals.sex: row %d is pregnant", row);
    }
    ES_TRY(check_memory(sim, e, "water_memory", sim->water_slots, a->water_memory));
    return check_memory(sim, e, "food_memory", sim->food_slots, a->food_memory);
}

static es_status check_bees(const es_sim *sim, const edit *e) {
    const float *x = edited(e, "patch_x"), *y = edited(e, "patch_y");
    const uint8_t *plant = edited(e, "plant");
    for (int32_t row = 0; row < e->table->count; row++) {
        if (plant[row] >= sim->config.plant_count && plant[row] != ES_NO_PLANT)
            return es_fail(ES_ERROR_VALUE, "bees.plant: row %d holds %d, which is no plant", row, plant[row]);
        if (x[row] > sim->terrain->width || y[row] > sim->terrain->height)
            return es_fail(ES_ERROR_VALUE, "bees.patch_x and patch_y: row %d is outside the world", row);
    }
    return ES_OK;
}

static es_status check_flowers(const es_sim *sim, const edit *e) {
    const es_flowers *f = &sim->flowers;
    const float *x = edited(e, "x"), *y = edited(e, "y");
    for (int32_t row = 0; row < f->table.count; row++)
        if (f->bush[row] >= 0 && (x[row] != f->x[row] || y[row] != f->y[row]))
            return es_fail(ES_ERROR_VALUE, "flowers: row %d is a bush's blossoms; move the bush", row);
    return ES_OK;
}

/* Before the write: an animal that is moved, or given another state, drops its goal. */
static void adapt_animals(es_sim *sim, const edit *e) {
    const es_animals *a = &sim->animals;
    const float *x = edited(e, "x"), *y = edited(e, "y"), *age = edited(e, "age");
    const uint8_t *state = edited(e, "state");
    for (int32_t row = 0; row < a->table.count; row++) {
        if (x[row] != a->x[row] || y[row] != a->y[row] || state[row] != a->state[row]) {
            a->x[row] = x[row];
            a->y[row] = y[row];
            es_stand(a, row, ES_AIM_NONE);
        }
        if (state[row] != a->state[row])
            a->until[row] = 0;
        if (age[row] != a->age[row])
            a->born[row] = es_now(sim) - es_later(sim, 0, age[row]);
    }
}

/* No rule reads the user's columns, so a write to them alone leaves every cache good. */
static bool touches_rules(const edit *e) {
    for (int32_t i = 0; i < e->count; i++)
        if (!e->table->columns[e->columns[i]].info.own)
            return true;
    return false;
}

es_status es_sim_write(es_sim *sim, int32_t table, int32_t count, const int32_t *columns,
                       const void *const *values) {
    if (es_sim_table(sim, table) == NULL)
        return es_fail(ES_ERROR_VALUE, "there is no table %d", table);
    edit e = {sim->tables[table], count, columns, values};
    for (int32_t i = 0; i < count; i++)
        ES_TRY(check_column(sim, &e, i));
    bool animals = e.table == &sim->animals.table && touches_rules(&e);
    ES_TRY(check_places(sim, &e));
    ES_TRY(animals ? check_animals(sim, &e) : ES_OK);
    ES_TRY(e.table == &sim->bees.table ? check_bees(sim, &e) : ES_OK);
    ES_TRY(e.table == &sim->flowers.table ? check_flowers(sim, &e) : ES_OK);
    ES_TRY(es_begin_change(sim));
    if (animals)
        adapt_animals(sim, &e);
    for (int32_t i = 0; i < count; i++) {
        const es_column *column = &e.table->columns[columns[i]];
        memmove(column->data, values[i], column->row_bytes * e.table->count);
    }
    for (int32_t row = 0; animals && row < e.table->count; row++)
        es_set_metabolism(sim, row);
    if (touches_rules(&e))
        es_forget_caches(sim);
    bool moved = e.table == &sim->bushes.table || e.table == &sim->flowers.table;
    return moved && touches_rules(&e) ? es_end_change(sim, es_refit_bees(sim)) : ES_OK;
}

/* The goal or, if something is in the way, a point just short of that. */
static es_vec as_far_as_clear(const es_terrain *terrain, es_vec from, es_vec goal) {
    if (es_terrain_clear(terrain, from, goal))
        return goal;
    es_vec reached = from;
    for (int i = 0; i < 64 && es_distance2(reached, goal) > 0.01f; i++) {
        es_vec middle = es_scale(es_add(reached, goal), 0.5f);
        *(es_terrain_clear(terrain, from, middle) ? &reached : &goal) = middle;
    }
    return reached;
}

es_status es_sim_set_goals(es_sim *sim, const int32_t *rows, const es_places *goals, bool *sent) {
    const es_animals *a = &sim->animals;
    for (int32_t i = 0; i < goals->count; i++)
        if (rows[i] < 0 || rows[i] >= a->table.count || !(fabsf(goals->x[i]) + fabsf(goals->y[i]) < 1e12f))
            return es_fail(ES_ERROR_VALUE, "(%g, %g) is no goal for row %d", goals->x[i], goals->y[i],
                           rows[i]);
    ES_TRY(es_begin_change(sim));
    for (int32_t i = 0; i < goals->count; i++) {
        int32_t row = rows[i];
        sent[i] = a->state[row] <= ES_LOOKING_FOR_WATER && a->aim[row] <= ES_AIM_WANDER;
        if (!sent[i])
            continue;
        es_vec goal = as_far_as_clear(sim->terrain, es_place_of(a, row), (es_vec){goals->x[i], goals->y[i]});
        a->aim[row] = ES_AIM_WANDER;
        a->goal_x[row] = goal.x;
        a->goal_y[row] = goal.y;
        if (a->state[row] == ES_IDLE)
            a->until[row] = 0;
    }
    return ES_OK;
}
