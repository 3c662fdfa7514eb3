//! Reading the library's components into types that threads can share.
//!
//! Types are numbered in an order that depends on the files alone, so the numbers hold for every thread's copy.

use std::collections::{BTreeMap, HashMap};
use std::slice;
use std::sync::Arc;

use xsd_schema::arenas::{ComplexTypeDefData, ResolvedAttributeUse};
use xsd_schema::compiler::{SubstitutionGroupMap, build_substitution_group_map};
use xsd_schema::parser::frames::{
    AttributeUseKind, AttributeUseResult, ComplexContentResult, Compositor, DerivationMethod, ElementFrameResult,
    ParticleResult, ParticleTerm, QNameRef,
};
use xsd_schema::{AttributeGroupKey, ElementKey, ModelGroupKey, NameId, SchemaSet, TypeKey};

use super::content::Content;
use super::notes::Texts;
use super::shape::{Member, Type};
use super::{Details, Global, Notes, Term, values};
use crate::Name;

#[derive(Default)]
pub(super) struct Extraction {
    pub types: Vec<Type>,
    pub globals: BTreeMap<String, Global>,
    pub elements: BTreeMap<String, Member>,
    pub keys: Keys,
}

/// The library's key for each of our numbers.
#[derive(Default)]
pub(super) struct Keys {
    pub types: Vec<TypeKey>,
    pub elements: Vec<ElementKey>,
}

pub(super) fn extract<'a>(set: &'a SchemaSet, texts: &'a Texts<'a>) -> Extraction {
    let substitutes = build_substitution_group_map(set);
    let mut extractor = Extractor { set, texts, substitutes, indices: HashMap::new(), out: Extraction::default() };
    extractor.globals();
    while let Some(&key) = extractor.out.keys.types.get(extractor.out.types.len()) {
        let extracted = extractor.read_type(key);
        extractor.out.types.push(extracted);
    }
    extractor.out
}

pub(super) fn name_of(set: &SchemaSet, local: NameId, namespace: Option<NameId>) -> Name {
    Name::new(set.name_table.resolve_ref(local), namespace.map(|id| set.name_table.resolve_ref(id)))
}

struct Extractor<'a> {
    set: &'a SchemaSet,
    texts: &'a Texts<'a>,
    substitutes: SubstitutionGroupMap,
    indices: HashMap<TypeKey, usize>,
    out: Extraction,
}

/// The type or named group that particles stand in.
struct Owner<'a> {
    /// The declaration of each element particle that is still to come, depth first.
    elements: slice::Iter<'a, Option<ElementKey>>,
    group: Option<ModelGroupKey>,
}

/// An attribute, or `None` where a restriction prohibits it.
type AttributeUse = (Name, Option<Member>);

impl<'a> Extractor<'a> {
    fn globals(&mut self) {
        let set = self.set;
        let mut found = BTreeMap::<Name, (Option<TypeKey>, Option<ElementKey>)>::new();
        for (&namespace, table) in &set.namespaces {
            for (&local, &key) in table.types.iter().filter(|(_, key)| self.complex(Some(**key)).is_some()) {
                found.entry(name_of(set, local, namespace)).or_default().0 = Some(key);
            }
            for (&local, &key) in &table.elements {
                found.entry(name_of(set, local, namespace)).or_default().1 = Some(key);
            }
        }
        for (name, (named_type, element)) in found {
            if let Some(member) = element.and_then(|key| self.member(key, Notes::default())) {
                self.out.elements.entry(name.local.clone()).or_insert(member);
            }
            let element_type = element.and_then(|key| set.arenas.elements[key].resolved_type);
            let chosen = named_type.or(element_type);
            let element = element.filter(|&key| element_type == chosen && !set.arenas.elements[key].is_abstract);
            let element_index = element.map(|_| self.out.keys.elements.len());
            self.out.keys.elements.extend(element);
            let type_index = self.index(chosen);
            self.out.globals.entry(name.local).or_insert(Global { type_index, element_index });
        }
    }

    /// Numbers a type, to be read later. No type means `xs:anyType`.
    fn index(&mut self, key: Option<TypeKey>) -> usize {
        let key = key.unwrap_or(TypeKey::Complex(self.set.any_type_key()));
        *self.indices.entry(key).or_insert_with(|| {
            self.out.keys.types.push(key);
            self.out.keys.types.len() - 1
        })
    }

    /// A complex type other than `xs:anyType`.
    fn complex(&self, key: Option<TypeKey>) -> Option<&'a ComplexTypeDefData> {
        let key = key.filter(|&key| !self.set.is_any_type(key))?.as_complex()?;
        Some(&self.set.arenas.complex_types[key])
    }

    fn read_type(&mut self, key: TypeKey) -> Type {
        let Content { fields, particles, open, mixed, interleaved } = self.content(Some(key));
        let positions = fields.iter().enumerate().rev().map(|(at, field)| (field.name.local.clone(), at)).collect();
        let attributes = self.attributes(key);
        let value = values::read(self.set, self.texts, key);
        let notes = self.texts.of_type(key);
        Type {
            value,
            fields,
            positions,
            attributes,
            particles,
            notes,
            mixed,
            open,
            sortable: !open && !mixed && !interleaved,
        }
    }

    fn content(&mut self, key: Option<TypeKey>) -> Content {
        let Some(data) = self.complex(key) else {
            return Content { open: key.is_some_and(|key| self.set.is_any_type(key)), ..Content::default() };
        };
        let mut own = Content { open: self.has_open_content(data), mixed: data.mixed, ..Content::default() };
        if let ComplexContentResult::Complex(content) = &data.content {
            let mut owner = Owner { elements: data.resolved_content_particle_elements.iter(), group: None };
            own = own.then(self.group(None, content.particle.as_slice(), Notes::default(), &mut owner));
            own.mixed |= content.mixed;
        }
        match data.derivation_method {
            Some(DerivationMethod::Extension) => self.content(data.resolved_base_type).then(own),
            _ => own,
        }
    }

    fn has_open_content(&self, data: &ComplexTypeDefData) -> bool {
        let own = match &data.content {
            ComplexContentResult::Simple(_) => return false,
            ComplexContentResult::Complex(content) => content.open_content.as_ref().or(data.open_content.as_ref()),
            ComplexContentResult::Empty => data.open_content.as_ref(),
        };
        let document =
            self.set.documents.iter().find(|found| data.source.as_ref().is_some_and(|at| at.doc_id == found.id));
        let by_default = document.is_some_and(|document| document.default_open_content.is_some());
        own.map_or(by_default, |own| own.wildcard.is_some())
    }

    fn group(
        &mut self,
        compositor: Option<Compositor>,
        particles: &[ParticleResult],
        notes: Notes,
        owner: &mut Owner,
    ) -> Content {
        let parts = particles.iter().map(|particle| self.particle(particle, owner));
        if compositor == Some(Compositor::Choice) {
            parts.reduce(Content::or).unwrap_or_default().grouped(|branches| Term::Choice(branches, notes))
        } else {
            parts.reduce(Content::then).unwrap_or_default().grouped(|steps| Term::Sequence(steps, notes))
        }
    }

    fn particle(&mut self, particle: &ParticleResult, owner: &mut Owner) -> Content {
        let content = match &particle.term {
            ParticleTerm::Any(_) => Content::wildcard(),
            ParticleTerm::Element(element) => self.element(element, owner.elements.next().copied().flatten()),
            ParticleTerm::Group(group) => match &group.ref_name {
                Some(reference) => self.named_group(reference, owner.group),
                None => self.group(group.compositor, &group.particles, self.texts.notes(&group.source), owner),
            },
        };
        content.occurring(particle.min_occurs, particle.max_occurs)
    }

    fn named_group(&mut self, reference: &QNameRef, within: Option<ModelGroupKey>) -> Content {
        let set = self.set;
        // Inside a redefinition, the group's own name means the original.
        let within = within.map(|key| &set.arenas.model_groups[key]);
        let itself = within.filter(|group| group.name == Some(reference.local_name));
        let original = itself.filter(|group| group.target_namespace == reference.namespace);
        let key = original.and_then(|group| group.redefine_original);
        let Some(key) = key.or_else(|| set.lookup_model_group(reference.namespace, reference.local_name)) else {
            return Content::default();
        };
        let group = &set.arenas.model_groups[key];
        let mut owner = Owner { elements: group.resolved_particle_elements.iter(), group: Some(key) };
        self.group(group.compositor, &group.particles, self.texts.of_group(&group.source), &mut owner)
    }

    fn element(&mut self, particle: &ElementFrameResult, local: Option<ElementKey>) -> Content {
        let set = self.set;
        let Some(reference) = &particle.ref_name else {
            return local.map(|key| self.declaration(key, Notes::default())).unwrap_or_default();
        };
        let Some(head) = set.lookup_element(reference.namespace, reference.local_name) else {
            return Content::default();
        };
        let at_reference = self.texts.notes(&particle.source);
        let Some(names) = self.substitutes.get(&head) else { return self.declaration(head, at_reference) };
        let members = names.iter().filter_map(|&(local, namespace)| {
            set.lookup_element(namespace, local).map(|key| ((key != head, name_of(set, local, namespace)), key))
        });
        let members: BTreeMap<_, _> = members.collect();
        let alone = members.len() == 1;
        let notes = if alone { at_reference.clone() } else { Notes::default() };
        let branches = members.into_values().map(|key| self.declaration(key, notes.clone()));
        branches.reduce(Content::or).unwrap_or_default().grouped(|branches| Term::Choice(branches, at_reference))
    }

    fn declaration(&mut self, key: ElementKey, at_reference: Notes) -> Content {
        self.member(key, at_reference).map(Content::one).unwrap_or_default()
    }

    fn member(&mut self, key: ElementKey, at_reference: Notes) -> Option<Member> {
        let element = &self.set.arenas.elements[key];
        let local = element.name.filter(|_| !element.is_abstract)?;
        let name = name_of(self.set, local, element.target_namespace);
        let (nillable, type_index) = (element.nillable, self.index(element.resolved_type));
        let notes = at_reference.or(self.texts.notes(&element.source));
        let details = self.details(element.default_value.as_ref(), element.fixed_value.as_ref(), notes, type_index);
        Some(Member { name, required: true, repeats: false, nillable, type_index, details })
    }

    fn details(&self, default: Option<&String>, fixed: Option<&String>, own: Notes, type_index: usize) -> Arc<Details> {
        let notes = own.or(self.texts.of_type(self.out.keys.types[type_index]));
        Arc::new(Details { default: default.cloned(), fixed: fixed.cloned(), notes })
    }

    fn attributes(&mut self, key: TypeKey) -> Vec<Member> {
        let Some(data) = self.complex(Some(key)) else { return Vec::new() };
        let mut attributes = data.resolved_base_type.map(|base| self.attributes(base)).unwrap_or_default();
        let mut own = self.attribute_uses(&data.attributes, &data.resolved_attributes, data.target_namespace);
        own.extend(self.attribute_groups(&data.resolved_attribute_groups));
        let extends = data.derivation_method == Some(DerivationMethod::Extension);
        for (name, attribute) in own.into_iter().filter(|(_, attribute)| attribute.is_some() || !extends) {
            attributes.retain(|inherited| inherited.name != name);
            attributes.extend(attribute);
        }
        attributes
    }

    /// Groups may refer to each other in a circle.
    fn attribute_groups(&mut self, keys: &[AttributeGroupKey]) -> Vec<AttributeUse> {
        let mut keys = keys.to_vec();
        let mut uses = Vec::new();
        let mut done = 0;
        while let Some(&key) = keys.get(done) {
            let group = &self.set.arenas.attribute_groups[key];
            uses.extend(self.attribute_uses(&group.attributes, &group.resolved_attributes, group.target_namespace));
            for nested in group.resolved_attribute_groups.iter().chain(&group.resolved_ref) {
                if !keys.contains(nested) {
                    keys.push(*nested);
                }
            }
            done += 1;
        }
        uses.retain(|(_, attribute)| attribute.is_some());
        uses
    }

    fn attribute_uses(
        &mut self,
        uses: &[AttributeUseResult],
        resolved: &[ResolvedAttributeUse],
        target_namespace: Option<NameId>,
    ) -> Vec<AttributeUse> {
        let set = self.set;
        let read = |(found, resolved): (&AttributeUseResult, &ResolvedAttributeUse)| {
            let name = attribute_name(set, found, target_namespace)?;
            let global = resolved.resolved_ref.map(|key| &set.arenas.attributes[key]);
            let declared = global.and_then(|global| global.resolved_type);
            let untyped = TypeKey::Simple(set.builtin_types().any_simple_type);
            let type_index = self.index(resolved.resolved_type.or(declared).or(Some(untyped)));
            let required = found.use_kind == AttributeUseKind::Required;
            let local = &found.attribute;
            let default = local.default_value.as_ref().or(global.and_then(|global| global.default_value.as_ref()));
            let fixed = local.fixed_value.as_ref().or(global.and_then(|global| global.fixed_value.as_ref()));
            let general = global.map(|global| self.texts.notes(&global.source)).unwrap_or_default();
            let details = self.details(default, fixed, self.texts.notes(&local.source).or(general), type_index);
            let member = Member { name: name.clone(), required, repeats: false, nillable: false, type_index, details };
            Some((name, (found.use_kind != AttributeUseKind::Prohibited).then_some(member)))
        };
        uses.iter().zip(resolved).filter_map(read).collect()
    }
}

fn attribute_name(set: &SchemaSet, found: &AttributeUseResult, target_namespace: Option<NameId>) -> Option<Name> {
    let attribute = &found.attribute;
    if let Some(reference) = &attribute.ref_name {
        return Some(name_of(set, reference.local_name, reference.namespace));
    }
    let (form, source) = (attribute.form.as_deref(), attribute.source.as_ref());
    let namespace = set.effective_local_attribute_namespace(attribute.target_namespace, form, source, target_namespace);
    Some(name_of(set, attribute.name?, namespace))
}
