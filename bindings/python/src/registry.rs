//! The registry and its views. They hold no code: `_registry.py` keeps that, where the garbage collector can see it.

use std::num::NonZeroUsize;

use pyo3::prelude::*;
use sig::{Effect, Filter, HostRun, Mode, RegistryOptions};

use crate::errors::{invalid, to_python};
use crate::names::Named;
use crate::values::{Object, declarations, read_all, strings};

#[pyclass(frozen, module = "libsig._native")]
pub struct Registry(sig::Registry);

#[pymethods]
impl Registry {
    #[new]
    fn new(validate_arguments: bool, view_cache_size: usize) -> PyResult<Self> {
        let mut options = RegistryOptions::default();
        options.validate_arguments = validate_arguments;
        options.view_cache_size =
            NonZeroUsize::new(view_cache_size).ok_or_else(|| invalid("view_cache_size", "it must be at least 1"))?;
        sig::Registry::with_options(&options).map(Self).map_err(to_python)
    }

    fn register(&self, declaration: &Object<'_>) -> PyResult<()> {
        self.0.register(declarations::read(declaration)?, HostRun).map_err(|rejected| to_python(rejected.error))
    }

    fn register_source(&self, name: &str, tools: &Object<'_>) -> PyResult<()> {
        let tools = read_all(tools, declarations::read)?;
        self.0.register_source(name, tools, HostRun).map_err(|rejected| to_python(rejected.error))
    }

    fn replace_source(&self, name: &str, tools: &Object<'_>) -> PyResult<()> {
        let tools = read_all(tools, declarations::read)?;
        self.0.replace_source(name, tools, HostRun).map_err(|rejected| to_python(rejected.error))
    }

    fn unregister(&self, name: &str) -> PyResult<()> {
        self.0.unregister(name).map_err(to_python)
    }

    fn unregister_source(&self, name: &str) -> PyResult<()> {
        self.0.unregister_source(name).map_err(to_python)
    }

    fn all(&self) -> View {
        View(self.0.all())
    }

    #[expect(clippy::too_many_arguments, reason = "they are the fields of a filter")]
    fn view(
        &self,
        mode: &str,
        #[pyo3(from_py_with = strings)] allow: Vec<String>,
        #[pyo3(from_py_with = strings)] deny: Vec<String>,
        #[pyo3(from_py_with = strings)] effects: Vec<String>,
        is_admin: bool,
        agent_id: &str,
        binding: Option<u32>,
    ) -> PyResult<View> {
        let effects: Vec<_> = effects.iter().map(|name| Effect::named(name)).collect::<PyResult<_>>()?;
        let mut filter = Filter::new(Mode::named(mode)?).for_agent(agent_id, binding).with_effects(effects);
        (filter.allow, filter.deny, filter.is_admin) = (allow, deny, is_admin);
        Ok(View(self.0.view(&filter)))
    }

    fn cached_views(&self) -> usize {
        self.0.cached_views()
    }

    fn clear_views(&self, agent_id: Option<&str>) {
        match agent_id {
            Some(agent_id) => self.0.clear_agent_views(agent_id),
            None => self.0.clear_views(),
        }
    }
}

#[pyclass(frozen, module = "libsig._native")]
pub struct View(pub sig::View);

#[pymethods]
impl View {
    fn names(&self) -> Vec<&str> {
        self.0.tools().iter().map(sig::Entry::name).collect()
    }

    fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some()
    }

    fn __len__(&self) -> usize {
        self.0.tools().len()
    }
}
