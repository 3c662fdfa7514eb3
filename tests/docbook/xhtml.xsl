<!-- Without XHTML's document type, for which xsltproc adds `meta` and `lang` that no stylesheet asked for. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="file:///usr/share/xml/docbook/stylesheet/docbook-xsl/xhtml/docbook.xsl"/>
  <xsl:output doctype-public="other" doctype-system="other"/>
</xsl:stylesheet>
