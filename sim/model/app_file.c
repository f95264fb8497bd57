#include "model/app_file.h"

#include "base/error.h"

static gboolean read_mechanism(const cJSON *object, OffloadMechanism *mechanism, GError **error)
{
    const char *name = offload_name(OFFLOAD_DIRECT);
    if (!model_get_note(object, "offload", &name, error))
        return FALSE;
    if (!offload_parse(name, mechanism, error))
        return fail_within(error, "'offload': ");
    return !offload_uses_drives(*mechanism) ||
           fail_input(error, "'offload' must be direct, copy or uvm; a placement may name %s",
                      name);
}

gboolean app_model_from_json(AppModel *model, const cJSON *object, const Catalog *catalog,
                             const char *source, GError **error)
{
    static const char *const keys[] = {"name",    "about",      "source", "gpu",
                                       "offload", "parameters", NULL};
    const char *name = NULL, *gpu = NULL;
    if (!json_check_keys(object, keys, error) || !json_get_text(object, "name", &name, error) ||
        !model_check_name(name, error) || !json_get_text(object, "gpu", &gpu, error))
        return FALSE;
    *model = (AppModel){g_intern_string(name), "", source, catalog_find_gpu(catalog, gpu, error)};
    if (!model->gpu)
        return fail_within(error, "'gpu': ");
    return model_get_note(object, "about", &model->about, error) &&
           model_get_note(object, "source", &model->source, error) &&
           read_mechanism(object, &model->offload, error) &&
           parameters_read(app_parameters, object, model->source, &model->traits, model->origins,
                           error);
}

cJSON *app_model_to_json(const AppModel *model, const char *source)
{
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "name", model->name);
    if (*model->about)
        json_add_text(object, "about", model->about);
    if (g_strcmp0(model->source, source) != 0)
        json_add_text(object, "source", model->source);
    json_add_text(object, "gpu", model->gpu->name);
    json_add_text(object, "offload", offload_name(model->offload));
    parameters_write(app_parameters, object, source ? model->source : NULL, &model->traits,
                     model->origins);
    return object;
}
