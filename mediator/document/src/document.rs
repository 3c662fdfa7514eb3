use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use mediator_xml::{Element, Node, Shape};
use mediator_xpath::Tree;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Names a document's content: equal content has an equal version.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Version(String);

impl Version {
    pub fn of(content: &[u8]) -> Self {
        Self(blake3::hash(content).to_hex()[..32].to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// An element that is cheap to share, and is copied only when a sharer edits it.
///
/// It serializes as its version alone, so that many branches can refer to content that is stored once. A
/// deserialized one is empty until its reader replaces it with the content of that version.
#[derive(Clone)]
pub struct Document(Arc<Content>);

struct Content {
    root: Element,
    version: OnceLock<Version>,
    tree: Mutex<Option<(Option<Shape>, Arc<Tree>)>>,
}

impl Content {
    fn new(root: Element) -> Self {
        Self { root, version: OnceLock::new(), tree: Mutex::new(None) }
    }
}

impl Clone for Content {
    fn clone(&self) -> Self {
        Self::new(self.root.clone())
    }
}

impl Document {
    pub fn new(root: Element) -> Self {
        Self(Arc::new(Content::new(root)))
    }

    pub fn stored(root: Element, version: Version) -> Self {
        Self(Arc::new(Content { version: version.into(), ..Content::new(root) }))
    }

    pub fn root(&self) -> &Element {
        &self.0.root
    }

    pub fn edit(&mut self) -> &mut Element {
        let content = Arc::make_mut(&mut self.0);
        content.version.take();
        content.tree = Mutex::new(None);
        &mut content.root
    }

    pub fn version(&self) -> &Version {
        self.0.version.get_or_init(|| Version::of(self.root().to_xml().as_bytes()))
    }

    /// The form that XPath reads, kept until the next edit.
    pub fn tree(&self, shape: Option<&Shape>) -> Arc<Tree> {
        let mut cached = self.0.tree.lock().unwrap_or_else(PoisonError::into_inner);
        match &*cached {
            Some((typed_as, tree)) if typed_as.as_ref() == shape => tree.clone(),
            _ => cached.insert((shape.cloned(), Arc::new(Tree::from_element(self.root(), shape)))).1.clone(),
        }
    }

    /// Whether an expression has read it since the last edit.
    pub fn has_tree(&self) -> bool {
        self.0.tree.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.root() == other.root()
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.root().to_xml())
    }
}

impl Serialize for Document {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.version().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::stored(Element::new(""), Version::deserialize(deserializer)?))
    }
}

/// Roughly what it costs to copy an element: one for each element, and for each 256 bytes of text.
pub fn weight(element: &Element) -> u64 {
    let child = |node: &Node| match node {
        Node::Element(child) => weight(child),
        Node::Text(text) => text.len() as u64 / 256,
    };
    let attributes = element.attributes.iter().map(|attribute| attribute.value.len() as u64 / 256);
    1 + attributes.chain(element.children.iter().map(child)).sum::<u64>()
}
