use mediator_xml::ScalarType;

use super::*;
use crate::Lookup;

const PRODUCTS: &str = "<page><ROWSET><ROW num='1'><ID>1</ID><NAME>Tea</NAME><PRICE>2</PRICE></ROW><ROW><ID>2</ID><NAME>Jam</NAME></ROW></ROWSET></page>";

fn answered(mut form: Form) -> Form {
    let run = |lookup: Lookup| {
        let output = match (lookup.page.as_str(), lookup.parameters.first().map(|(_, value)| value.as_str())) {
            ("products.xsql", _) => PRODUCTS,
            (_, Some("7")) => "<customer><name>Ada</name><city>Oslo</city></customer>",
            _ => "<customer><ROWSET/></customer>",
        };
        (lookup, Element::parse(output).unwrap())
    };
    form.answer(&form.lookups().into_iter().map(run).collect::<Vec<_>>());
    form
}

fn order() -> Case {
    Case::new(
        "<xs:element name='customer' type='xs:int' m:check='customer.xsql?id={.}' m:text='name'/>
         <xs:element name='product' type='xs:int' maxOccurs='unbounded' m:options='products.xsql' m:value='id' m:text='name, price'/>",
    )
}

#[test]
fn a_page_gives_the_options_once_for_all_rows() {
    let case = order().showing("<customer>8</customer><product>1</product><product>9</product>");
    let form = answered(case.form());
    let options = "<options id=\"o1\"><option value=\"1\">Tea · 2</option><option value=\"2\">Jam</option></options>";
    assert_eq!(xml(&form).child("options").unwrap().to_xml(), options);
    assert_eq!(node(&form, "d/product[2]").attribute("options"), Some("o1"));
    assert_eq!(node(&form, "d/product[2]").elements().last().unwrap().text(), "9");
    assert_eq!(Some(&case.outcome(&answered(case.type_into(&form, &[])))), case.shown.as_ref());
    assert_eq!(faults(&answered(case.submit(&[("d/product[1]", "3")]))), ["d/product[1]: Choose one of the options"]);
}

#[test]
fn a_page_checks_what_was_typed() {
    let case = order();
    let form = answered(case.submit(&[("d/customer", " 7"), ("m:refresh", "")]));
    assert_eq!(
        node(&form, "d/customer").child("found").unwrap().to_xml(),
        "<found><item label=\"Name\">Ada</item></found>"
    );
    assert!(form.result().is_none() && !form.has_faults());
    let faults = |typed| faults(&answered(case.submit(&[("d/customer", typed), ("d/product[1]", "1")])));
    assert_eq!(faults("8"), ["d/customer: Nothing was found for “8”"]);
    assert_eq!(faults("x"), ["d/customer: Enter a whole number"]);
    assert!(faults("7").is_empty());
}

#[test]
fn a_variable_takes_its_look_up_from_the_element_of_its_name() {
    let schemas =
        schemas("", "<xs:element name='Store' type='xs:int' m:options='stores.xsql?p={Product}&amp;open=1'/>");
    let variable = |name, mode, value| Parameter {
        name,
        mode,
        optional: false,
        value: Value::Variable(ScalarType::Integer, value),
    };
    let form =
        |product| Form::new(&schemas, &[variable("Product", Mode::InOut, product), variable("Store", Mode::Out, None)]);
    assert_eq!(
        form(Some("4")).lookups(),
        [Lookup { page: "stores.xsql".into(), parameters: fields(&[("p", "4"), ("open", "1")]) }]
    );
    assert_eq!(form(None).lookups(), []);
    assert_eq!(node(&form(None), "Product").attribute("refreshes"), Some("true"));
}

#[test]
fn a_value_must_still_fit_when_what_it_depends_on_changes() {
    let case = Case::new(
        "<xs:element name='shop' type='xs:int'/><xs:choice>
         <xs:element name='product' type='xs:int' m:options='products.xsql?shop={shop}'/>
         <xs:element name='wish' type='xs:string'/></xs:choice>",
    )
    .showing("<shop>1</shop><product>9</product>");
    let faults = |typed| faults(&answered(case.submit(typed)));
    assert_eq!(faults(&[]), [""; 0]);
    assert_eq!(faults(&[("d/shop", "2")]), ["d/product: Choose one of the options"]);
    assert_eq!(faults(&[("d/shop", "2"), ("m:refresh", "")]), [""; 0]);
    assert_eq!(faults(&[("d/shop", "2"), ("m:choice:d:1", "2"), ("d/wish", "Ink")]), [""; 0]);
}

#[test]
fn options_without_their_column_leave_a_plain_input() {
    let case = Case::new("<xs:element name='product' type='xs:int' m:options='products.xsql' m:value='key'/>");
    let mut form = case.submit(&[("d/product", "1")]);
    let unusable = form.answer(&[(form.lookups().remove(0), Element::parse(PRODUCTS).unwrap())]);
    assert_eq!(Vec::from_iter(unusable), ["`products.xsql` has no column `key` for m:value"]);
    assert_eq!(case.outcome(&form), document("<product>1</product>"));
}

#[test]
fn a_path_leads_into_an_optional_group_without_a_number() {
    let case = |path: &str| {
        Case::new(&format!(
            "<xs:element name='address' minOccurs='0'><xs:complexType><xs:sequence>
               <xs:element name='city' type='xs:string'/></xs:sequence></xs:complexType></xs:element>
             <xs:element name='store' type='xs:int' m:options='stores.xsql?city={{{path}}}'/>"
        ))
    };
    let asking = |city| [Lookup { page: "stores.xsql".into(), parameters: fields(&[("city", city)]) }];
    let oslo = "<address><city>Oslo</city></address><store>1</store>";
    for path in ["address/city", "d/address/city", "address[1]/city"] {
        let form = case(path).showing(oslo).form();
        assert_eq!(form.lookups(), asking("Oslo"));
        assert_eq!(node(&form, "d/address[1]/city").attribute("refreshes"), Some("true"));
    }
    let replaced = fields(&[("m:rows:d/address", "2"), ("d/address[2]/city", "Rome")]);
    assert_eq!(case("address/city").showing(oslo).post(&replaced).lookups(), asking("Rome"));
    let closed = case("address/city").showing("<store>1</store>").form();
    assert_eq!(closed.lookups(), []);
    assert!(xml(&closed).to_xml().contains("refreshes"), "the blank row asks once it is filled in");
}
