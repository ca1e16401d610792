#include "render/view.h"

static void set_depth_range(es_frustum *view, es_bounds world, float clearance) {
    float nearest = INFINITY, farthest = 1;
    for (int corner = 0; corner < 8; corner++) {
        es_v3 point = es_frustum_relative(view, corner & 1 ? world.high.x : world.low.x,
                                          corner & 2 ? world.high.y : world.low.y,
                                          corner & 4 ? world.high.z : world.low.z);
        nearest = es_min(nearest, v3_dot(point, view->forward));
        farthest = es_max(farthest, v3_dot(point, view->forward));
    }
    float closest = 0.05f * es_min(view->focus, es_max(clearance, 0.2f));
    view->near = view->orthographic ? nearest - 1 : es_max(closest, 0.5f * nearest);
    view->far = 1.01f * farthest + fabsf(view->near) + 1;
}

static void set_planes(es_frustum *view) {
    for (int side = 0; side < 4; side++) {
        es_v3 inward = v3_scale(side < 2 ? view->right : view->up, side & 1 ? -1.f : 1.f);
        float half = side < 2 ? view->half_width : view->half_height;
        view->normals[side] =
            view->orthographic ? inward : v3_unit(v3_add(inward, v3_scale(view->forward, half)));
        view->offsets[side] = view->orthographic ? half : 0;
    }
    view->normals[4] = view->forward;
    view->offsets[4] = -view->near;
}

es_frustum es_frustum_make(const es_camera *camera, int32_t width, int32_t height, es_bounds world,
                           float clearance) {
    es_frustum view = {
        .eye = {camera->eye[0], camera->eye[1], camera->eye[2]},
        .right = v3_from(camera->right),
        .up = v3_from(camera->up),
        .forward = v3_from(camera->forward),
        .half_width = (float)(camera->half_height * width / height),
        .half_height = (float)camera->half_height,
        .focus = (float)camera->focus,
        .pixel_scale = (float)(height / (2 * camera->half_height)),
        .orthographic = camera->orthographic,
        .clear_view = camera->clear_view,
    };
    set_depth_range(&view, world, clearance);
    set_planes(&view);
    return view;
}

static void set_row(float matrix[16], int row, es_v3 axis, float constant) {
    matrix[row] = axis.x;
    matrix[4 + row] = axis.y;
    matrix[8 + row] = axis.z;
    matrix[12 + row] = constant;
}

void es_frustum_matrix(const es_frustum *view, es_window window, float matrix[16]) {
    es_v3 w_axis = v3_scale(view->forward, view->orthographic ? 0.f : 1.f);
    float w_constant = view->orthographic ? 1.f : 0.f, depth = view->far - view->near;
    es_v3 x = v3_add(v3_scale(view->right, 1 / view->half_width), v3_scale(w_axis, -window.center_x));
    es_v3 y = v3_add(v3_scale(view->up, 1 / view->half_height), v3_scale(w_axis, -window.center_y));
    set_row(matrix, 0, v3_scale(x, 1 / window.half_width), -w_constant * window.center_x / window.half_width);
    set_row(matrix, 1, v3_scale(y, 1 / window.half_height),
            -w_constant * window.center_y / window.half_height);
    if (view->orthographic)
        set_row(matrix, 2, v3_scale(view->forward, 2 / depth), -(view->far + view->near) / depth);
    else
        set_row(matrix, 2, v3_scale(view->forward, (view->far + view->near) / depth),
                -2 * view->far * view->near / depth);
    set_row(matrix, 3, w_axis, w_constant);
}

bool es_frustum_sees_box(const es_frustum *view, es_bounds box) {
    for (int side = 0; side < 5; side++) {
        es_v3 normal = view->normals[side];
        es_v3 innermost = {normal.x > 0 ? box.high.x : box.low.x, normal.y > 0 ? box.high.y : box.low.y,
                           normal.z > 0 ? box.high.z : box.low.z};
        if (v3_dot(normal, innermost) + view->offsets[side] < 0)
            return false;
    }
    return true;
}

float es_frustum_box_scale(const es_frustum *view, es_bounds box) {
    return es_frustum_scale(view,
                            (es_v3){es_clamp(0, box.low.x, box.high.x), es_clamp(0, box.low.y, box.high.y),
                                    es_clamp(0, box.low.z, box.high.z)});
}
