#include "sim/tables.h"

#include "sim/config.h"

#define DECLARE_COLUMNS(name, COLUMNS, ...) ES_DECLARATIONS(name##_columns, es_##name, COLUMNS);
ES_TABLE_ROWS(DECLARE_COLUMNS)

#define DECLARE_TABLE(table, COLUMNS, ...) {.name = #table, .columns = table##_columns, __VA_ARGS__},
static const es_table_info TABLES[] = {ES_TABLE_ROWS(DECLARE_TABLE)};

/* Never add to these. Digests hash them in every row, and any other column only where it is in use. */
static const char *const FIRST_COLUMNS[ES_TABLES] = {
    [ES_TABLE_animals] =
        ",id,x,y,species,sex,hunger_rate,hunger_threshold,thirst_rate,thirst_threshold,vision,"
        "speed,gestation,maturity,state,age,hunger,thirst,stamina,pregnant,sprinting,heading_x,"
        "heading_y,pace,litter_size,flight_distance,chase_time,metabolism,aim,goal_x,goal_y,born,"
        "until,due,bout,sire,sire_genes,water_memory,food_memory,mates_from,hunts_from,",
    [ES_TABLE_bushes] = ",id,x,y,berries,",
    [ES_TABLE_carrots] = ",id,x,y,value,",
    [ES_TABLE_carcasses] = ",id,x,y,value,species,died,",
    [ES_TABLE_grass] = ",id,x,y,area,amount,",
    [ES_TABLE_bees] = ",id,x,y,z,heading_x,heading_y,state,hive,task,plant,patch_x,patch_y,nectar,sugar,"
                      "pollen,dusting,cost,visits,altitude,goal_x,goal_y,until,left,constant,zig,target,"
                      "followers,donors,donor_species,",
    [ES_TABLE_hives] =
        (",id,x,y,kind,bees,eggs,larvae,pupae,honey,pollen,trips,dances,recruits,births,deaths,"
         "spent,lost,unfed,day,brood,"),
    [ES_TABLE_flowers] = ",id,x,y,species,bush,nectar,pollen,visits,pollinated,received,taken,",
};

const char *es_first_columns(int table) {
    return FIRST_COLUMNS[table] ? FIRST_COLUMNS[table] : "";
}

const es_table_info *es_declared_table(int32_t index) {
    return index >= 0 && index < ES_TABLES ? &TABLES[index] : NULL;
}

/* A later column that is off leaves its name free, so that it breaks no scenario which has that name. */
bool es_is_reserved(es_model_kind model, int32_t table, const char *column) {
    const es_column_info *info =
        es_declared_table(table) ? es_find_declaration(TABLES[table].columns, model, column) : NULL;
    return info && (!es_is_optional(info) || es_is_listed(es_first_columns(table), column));
}

const char *es_cause_labels(void) {
    return ES_LABELS(ES_CAUSE_CODES);
}

const char *es_event_labels(void) {
    return ES_LABELS(ES_EVENT_CODES);
}
