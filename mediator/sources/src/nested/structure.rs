//! The parts that a column of a result has.

use super::{Field, Structure};
use crate::catalog::{Attribute, Type};
use crate::pool::lock;
use crate::{Column, ColumnKind, Family, Source, SourceError};

impl Source {
    /// A column of a result, with its parts if it has any.
    pub async fn field(&self, column: &Column) -> Result<Field, SourceError> {
        let may_have_parts = self.dialect().family() == Family::Postgres && column.kind == ColumnKind::Other;
        let structure = if may_have_parts { Box::pin(self.look_up(column.own_type)).await? } else { Structure::Scalar };
        Ok(Field { column: column.clone(), structure })
    }

    /// A composite can be altered unnoticed, so it is looked up every time.
    async fn look_up(&self, oid: u32) -> Result<Structure, SourceError> {
        if let Some(structure) = lock(&self.0.types).get(&oid) {
            return Ok(structure.clone());
        }
        let Some(of_type) = Type::numbered(self, oid).await? else { return Ok(Structure::Scalar) };
        let structure = self.structure(&of_type);
        if !holds_composite(&of_type) {
            lock(&self.0.types).insert(oid, structure.clone());
        }
        Ok(structure)
    }

    fn structure(&self, of_type: &Type) -> Structure {
        match of_type {
            Type::Array { item, delimiter } => {
                Structure::Array { item: Box::new(self.part("", item)), delimiter: *delimiter }
            }
            Type::Composite(fields) => Structure::Record(
                fields.iter().map(|Attribute { name, of_type, .. }| self.part(name, of_type)).collect(),
            ),
            Type::Xml => Structure::Xml,
            Type::Scalar { .. } => Structure::Scalar,
        }
    }

    fn part(&self, name: &str, of_type: &Type) -> Field {
        let (kind, own_type) = match of_type {
            Type::Scalar { oid, .. } => (self.0.plugin.kind_of_type(*oid), *oid),
            _ => (ColumnKind::Other, 0),
        };
        Field { column: Column { name: name.to_owned(), kind, own_type }, structure: self.structure(of_type) }
    }
}

fn holds_composite(of_type: &Type) -> bool {
    match of_type {
        Type::Array { item, .. } => holds_composite(item),
        Type::Composite(_) => true,
        Type::Xml | Type::Scalar { .. } => false,
    }
}
