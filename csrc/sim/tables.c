#include "sim/bees/tables.h"

#include <string.h>

#define ES_OWNER es_animals
const es_declaration ES_ANIMALS[] = {ES_ANIMAL_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER

#define ES_OWNER es_bushes
const es_declaration ES_BUSHES[] = {ES_BUSH_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER

#define ES_OWNER es_carrots
const es_declaration ES_CARROTS[] = {ES_CARROT_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER

#define ES_OWNER es_carcasses
const es_declaration ES_CARCASSES[] = {ES_CARCASS_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER

#define ES_OWNER es_grass
const es_declaration ES_GRASS[] = {ES_GRASS_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER

#define ES_OWNER es_bees
const es_declaration ES_BEES[] = {ES_BEE_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER

#define ES_OWNER es_hives
const es_declaration ES_HIVES[] = {ES_HIVE_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER

#define ES_OWNER es_flowers
const es_declaration ES_FLOWERS[] = {ES_FLOWER_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER

const es_column_info *es_animal_column(int32_t index) {
    return (size_t)index < sizeof ES_ANIMALS / sizeof *ES_ANIMALS - 1 ? &ES_ANIMALS[index].info : NULL;
}

bool es_is_built_in(const char *table, const char *column) {
    const struct {
        const char *name;
        const es_declaration *columns;
    } tables[] = {{"animals", ES_ANIMALS},     {"bushes", ES_BUSHES},  {"carrots", ES_CARROTS},
                  {"carcasses", ES_CARCASSES}, {"grass", ES_GRASS},    {"bees", ES_BEES},
                  {"hives", ES_HIVES},         {"flowers", ES_FLOWERS}};
    for (size_t t = 0; t < sizeof tables / sizeof *tables; t++)
        for (const es_declaration *d = tables[t].columns; d->info.name; d++)
            if (strcmp(tables[t].name, table) == 0 && strcmp(d->info.name, column) == 0)
                return true;
    return false;
}
