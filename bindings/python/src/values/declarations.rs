//! What a tool says about itself.

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use sig::Declaration;

use super::{Class, Object, ToPython, json_of, strings};
use crate::errors::invalid;
use crate::names::Named;

static DECLARATION: Class = Class::new("Declaration");

impl ToPython for Declaration {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let Self { name, description, schema, idempotent, freeform, provider_fields, .. } = self;
        let (effect, access) = (self.effect.name(), self.access.name());
        let (ignored, aliases) = (PyTuple::new(py, &self.ignored_arguments)?, PyTuple::new(py, &self.aliases)?);
        let timeout = self.timeout.map(|timeout| timeout.as_secs_f64());
        DECLARATION.make(
            py,
            (
                name,
                description,
                schema,
                effect,
                idempotent,
                access,
                freeform,
                ignored,
                aliases,
                timeout,
                provider_fields,
            ),
        )
    }
}

pub fn read(value: &Object<'_>) -> PyResult<Declaration> {
    let fields = DECLARATION.fields_of(value)?;
    let json = |name| String::from_utf8(json_of(&fields.get(name)?)?).map_err(|cause| invalid(name, cause));
    let mut tool =
        Declaration::new(fields.get::<String>("name")?, fields.get::<String>("description")?, json("schema")?);
    tool.effect = fields.named("effect")?;
    tool.idempotent = fields.get("idempotent")?;
    tool.access = fields.named("access")?;
    tool.freeform = fields.get("freeform")?;
    tool.ignored_arguments = fields.read("ignored_arguments", strings)?;
    tool.aliases = fields.read("aliases", strings)?;
    tool.timeout = fields.duration("timeout")?;
    tool.provider_fields = json("provider_fields")?;
    Ok(tool)
}
