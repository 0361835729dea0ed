# Demands nothing: the entity list, ids, names, keyed lists, references and hierarchy are worked
# out from the scene itself.
Schema: generic
