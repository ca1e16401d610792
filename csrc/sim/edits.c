/* Changes from outside: rows added and removed, columns written, and new ground. */
#include "sim/events.h"

#include <string.h>

static const es_table_rules NO_RULES;

static const es_table_rules *rules_of(const es_sim *sim, int32_t table) {
    return sim->rules[table] ? sim->rules[table] : &NO_RULES;
}

static es_status check_table(const es_sim *sim, int32_t table) {
    return es_sim_table(sim, table) ? ES_OK : es_fail(ES_ERROR_VALUE, "there is no table %d", table);
}

/* Lets the models that watch a table follow a change to it, and logs the change's events. */
static es_status follow_change(es_sim *sim, int32_t table) {
    ES_EACH_MODEL (model, sim)
        if (model->watched_tables >> table & 1)
            ES_TRY(model->rebuild_caches(sim));
    return es_record_events(sim);
}

es_status es_sim_add(es_sim *sim, int32_t table, int32_t kind, int64_t count, const float *x, const float *y,
                     const bool *males) {
    ES_TRY(check_table(sim, table));
    const es_table_rules *rules = rules_of(sim, table);
    es_arrivals arrivals = {kind, count, x, y, males};
    if (rules->add == NULL)
        return es_fail(ES_ERROR_VALUE, "no %s can be added", sim->tables[table]->name);
    ES_TRY(rules->check_add ? rules->check_add(sim, &arrivals) : ES_OK);
    ES_TRY(es_check_walkable(sim, count, x, y));
    ES_TRY(es_begin_change(sim));
    /* Running out of memory here leaves the state as it was. */
    ES_TRY(es_table_reserve(sim->tables[table],
                            sim->tables[table]->count + (count < ES_MAX_ROWS ? count : ES_MAX_ROWS + 1)));
    ES_TRY(es_end_change(sim, rules->add(sim, &arrivals)));
    return es_end_change(sim, follow_change(sim, table));
}

es_status es_sim_kill(es_sim *sim, int32_t table, int64_t count, const int32_t *rows, int32_t cause,
                      bool carcass) {
    ES_TRY(check_table(sim, table));
    const es_table *from = sim->tables[table];
    if (rules_of(sim, table)->remove == NULL || cause <= ES_CAUSE_NONE || cause >= ES_MAX_CAUSES)
        return es_fail(ES_ERROR_VALUE, "no %s can be killed with the cause %d", from->name, cause);
    for (int64_t i = 0; i < count; i++)
        if (rows[i] <= (i ? rows[i - 1] : -1) || rows[i] >= from->count)
            return es_fail(ES_ERROR_VALUE, "the rows to kill must rise, and lie within %s", from->name);
    ES_TRY(es_begin_change(sim));
    ES_TRY(es_end_change(sim, sim->rules[table]->remove(sim, &(es_removals){count, rows, cause, carcass})));
    return es_end_change(sim, follow_change(sim, table));
}

static es_status check_column(const es_edit *e, int32_t i) {
    const es_column_info *info = es_table_column(e->table, e->columns[i]);
    if (info == NULL || info->scratch || e->values[i] == NULL)
        return es_fail(ES_ERROR_VALUE, "%s has no column %d", e->table->name, e->columns[i]);
    if (!info->editable && !info->own)
        return es_fail(ES_ERROR_VALUE, "%s.%s cannot be edited", e->table->name, info->name);
    return es_table_check(e->table, e->columns[i], e->values[i], e->table->count);
}

static es_status check_places(const es_sim *sim, int32_t table, const es_edit *e) {
    const float *x = es_edited(e, "x"), *y = es_edited(e, "y");
    if (x == es_xs(e->table) && y == es_ys(e->table))
        return ES_OK;
    for (int32_t row = 0; row < e->table->count; row++)
        if (!es_can_stand(sim, table, row, (es_vec){x[row], y[row]}))
            return es_fail(ES_ERROR_VALUE, "%s: row %d at (%g, %g) is not on walkable ground", e->table->name,
                           row, x[row], y[row]);
    return ES_OK;
}

/* No rule reads the user's columns, so a write to them alone leaves every cache good. */
static bool touches_rules(const es_edit *e) {
    for (int32_t i = 0; i < e->count; i++)
        if (!e->table->columns[e->columns[i]].info.own)
            return true;
    return false;
}

es_status es_check_edit(const es_sim *sim, int32_t table, const es_edit *e) {
    for (int32_t i = 0; i < e->count; i++)
        ES_TRY(check_column(e, i));
    ES_TRY(check_places(sim, table, e));
    const es_table_rules *rules = rules_of(sim, table);
    return touches_rules(e) && rules->check_edit ? rules->check_edit(sim, e) : ES_OK;
}

es_status es_sim_write(es_sim *sim, int32_t table, int32_t count, const int32_t *columns,
                       const void *const *values) {
    ES_TRY(check_table(sim, table));
    es_edit e = {sim->tables[table], count, columns, values};
    ES_TRY(es_check_edit(sim, table, &e));
    const es_table_rules *rules = touches_rules(&e) ? rules_of(sim, table) : &NO_RULES;
    ES_TRY(es_begin_change(sim));
    if (rules->before_edit)
        rules->before_edit(sim, &e);
    for (int32_t i = 0; i < count; i++) {
        const es_column *column = &e.table->columns[columns[i]];
        memmove(column->data, values[i], column->row_bytes * e.table->count);
    }
    ES_TRY(rules->after_edit ? es_end_change(sim, rules->after_edit(sim)) : ES_OK);
    return rules == &NO_RULES ? ES_OK : es_end_change(sim, follow_change(sim, table));
}

static es_status remove_uprooted(es_sim *sim, int32_t number) {
    const es_table *table = sim->tables[number];
    for (int32_t row = table->count - 1; row >= 0; row--)
        if (!es_terrain_walkable(sim->terrain, (es_vec){es_xs(table)[row], es_ys(table)[row]}))
            ES_TRY(sim->rules[number]->remove(sim, &(es_removals){1, &row, ES_CAUSE_REMOVED, false}));
    return ES_OK;
}

es_status es_sim_set_terrain(es_sim *sim, const es_terrain *terrain) {
    const es_rasters *old = &sim->terrain->rasters;
    if (terrain == NULL || terrain->rasters.columns != old->columns || terrain->rasters.rows != old->rows ||
        terrain->rasters.cell_size != old->cell_size)
        return es_fail(ES_ERROR_VALUE, "the new terrain must have the size of the old");
    ES_TRY(es_begin_change(sim));
    sim->terrain = terrain;
    for (int t = 0; t < ES_TABLES; t++) {
        if (rules_of(sim, t)->rescue)
            sim->rules[t]->rescue(sim);
        if (es_declared_table(t)->rooted && rules_of(sim, t)->remove)
            ES_TRY(es_end_change(sim, remove_uprooted(sim, t)));
    }
    return es_end_change(sim, es_refit(sim));
}
