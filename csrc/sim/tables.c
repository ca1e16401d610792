#include "sim/tables.h"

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

const es_column_info *es_animal_column(int32_t index) {
    return (size_t)index < sizeof ES_ANIMALS / sizeof *ES_ANIMALS - 1 ? &ES_ANIMALS[index].info : NULL;
}
