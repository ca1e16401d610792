/* Makes a picture, tile by tile. */
#ifndef ES_RENDER_PICTURE_H
#define ES_RENDER_PICTURE_H

#include "render/state.h"

/* Writes RGB for ES_PASS_COLOR, and pairs of words for ES_PASS_ID. */
es_status es_picture_draw(es_renderer *renderer, const es_scene *scene, es_draw_pass pass, void *picture);

#endif
