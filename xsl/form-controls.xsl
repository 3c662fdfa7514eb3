<?xml version="1.0" encoding="UTF-8"?>
<!-- Part of form.xsl: a field that can be edited. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:key name="options" match="form/options" use="@id"/>

  <!-- A look-up with more options is searched by typing, and its list is written once however many rows use it. -->
  <xsl:variable name="longest-select" select="100"/>

  <xsl:template match="field" mode="form">
    <div class="field">
      <xsl:if test="@control = 'textarea' or @control = 'xml' or following-sibling::*[1]/self::conflict">
        <xsl:attribute name="class">field full</xsl:attribute>
      </xsl:if>
      <label for="{@id}"><xsl:apply-templates select="." mode="label"/></label>
      <xsl:apply-templates select="." mode="control"/>
      <xsl:apply-templates select="." mode="notes"/>
    </div>
  </xsl:template>

  <xsl:template match="field[@control = 'radio' and not(@readonly)]" mode="form">
    <fieldset class="field" role="radiogroup">
      <xsl:call-template name="described"/>
      <legend><xsl:apply-templates select="." mode="label"/></legend>
      <div class="choices">
        <xsl:variable name="field" select="."/>
        <xsl:for-each select="option | key('options', @options)/option">
          <label class="choice">
            <input type="radio" name="{$field/@name}" value="{@value}">
              <xsl:if test="position() = 1"><xsl:copy-of select="$field/@id"/></xsl:if>
              <xsl:if test="$field/@refreshes"><xsl:attribute name="data-refreshes"/></xsl:if>
              <xsl:if test="@value = $field/@value"><xsl:attribute name="checked">checked</xsl:attribute></xsl:if>
            </input>
            <xsl:value-of select="."/>
          </label>
        </xsl:for-each>
      </div>
      <xsl:apply-templates select="." mode="notes"/>
    </fieldset>
  </xsl:template>

  <xsl:template match="*" mode="label">
    <xsl:value-of select="@label"/>
    <xsl:if test="@zone"><span class="optional"> (<xsl:value-of select="@zone"/>)</span></xsl:if>
    <xsl:if test="not(@required or @readonly)"><span class="optional"> (optional)</span></xsl:if>
  </xsl:template>

  <!-- Below the control, so that the controls of one line stay level. The script renews the first part. -->
  <xsl:template match="field" mode="notes">
    <div class="field-notes" id="{@id}-notes">
      <div class="field-news" id="{@id}-news" aria-live="polite">
        <xsl:apply-templates select="fault" mode="form"/>
        <xsl:apply-templates select="found[not(../fault)]" mode="form"/>
        <xsl:for-each select="key('options', @options)[option[$longest-select + 1]]/option[@value = current()/@value][1]">
          <p class="found"><xsl:value-of select="."/></p>
        </xsl:for-each>
      </div>
      <xsl:apply-templates select="help" mode="form"/>
    </div>
    <xsl:apply-templates select="self::*[@check or @refreshes]" mode="refresh"/>
  </xsl:template>

  <xsl:template match="help" mode="form"><p class="help"><xsl:value-of select="."/></p></xsl:template>
  <xsl:template match="fault" mode="form"><p class="error"><xsl:value-of select="."/></p></xsl:template>
  <xsl:template match="found" mode="form"><p class="error">Nothing was found</p></xsl:template>

  <xsl:template match="found[item]" mode="form">
    <p class="found">
      <xsl:for-each select="item">
        <xsl:if test="position() > 1">, </xsl:if>
        <span title="{@label}"><xsl:value-of select="."/></span>
      </xsl:for-each>
    </p>
  </xsl:template>

  <xsl:template match="field" mode="control"><xsl:call-template name="input"/></xsl:template>

  <xsl:template match="field[@control = 'textarea' or @control = 'xml']" mode="control">
    <textarea rows="4">
      <xsl:if test="@control = 'xml'">
        <xsl:attribute name="class">mono</xsl:attribute>
        <xsl:attribute name="rows">10</xsl:attribute>
        <xsl:attribute name="spellcheck">false</xsl:attribute>
      </xsl:if>
      <xsl:call-template name="control-attributes"/>
      <!-- HTML drops a line break that comes first. -->
      <xsl:value-of select="concat('&#10;', @value)"/>
    </textarea>
  </xsl:template>

  <xsl:template match="field[@control = 'select']" mode="control">
    <xsl:variable name="looked-up" select="key('options', @options)"/>
    <xsl:variable name="value" select="@value"/>
    <xsl:choose>
      <xsl:when test="$looked-up/option[$longest-select + 1]">
        <input type="text" list="{@options}" value="{@value}" placeholder="Type to search" autocomplete="off" data-looked-up="">
          <xsl:call-template name="control-attributes"/>
        </input>
      </xsl:when>
      <xsl:otherwise>
        <select>
          <xsl:call-template name="control-attributes"/>
          <xsl:if test="@options"><xsl:attribute name="data-looked-up"/></xsl:if>
          <xsl:apply-templates select="option" mode="form"><xsl:with-param name="value" select="$value"/></xsl:apply-templates>
          <xsl:apply-templates select="$looked-up/option" mode="form">
            <xsl:with-param name="value" select="$value"/>
          </xsl:apply-templates>
        </select>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="option" mode="form">
    <xsl:param name="value" select="/.."/>
    <option value="{@value}">
      <xsl:if test="@value = $value"><xsl:attribute name="selected">selected</xsl:attribute></xsl:if>
      <xsl:value-of select="."/>
    </option>
  </xsl:template>

  <xsl:template match="options" mode="datalist">
    <datalist id="{@id}"><xsl:apply-templates select="option" mode="form"/></datalist>
  </xsl:template>

  <xsl:template name="input">
    <input type="text" value="{@value}">
      <xsl:choose>
        <xsl:when test="@control = 'datetime'"><xsl:attribute name="type">datetime-local</xsl:attribute></xsl:when>
        <xsl:when test="@control = 'date' or @control = 'time' or @control = 'email' or @control = 'url' or @control = 'tel'">
          <xsl:attribute name="type"><xsl:value-of select="@control"/></xsl:attribute>
        </xsl:when>
        <xsl:when test="@control = 'integer'"><xsl:attribute name="inputmode">numeric</xsl:attribute></xsl:when>
        <xsl:when test="@control = 'decimal'"><xsl:attribute name="inputmode">decimal</xsl:attribute></xsl:when>
      </xsl:choose>
      <xsl:if test="@seconds"><xsl:attribute name="step">1</xsl:attribute></xsl:if>
      <xsl:call-template name="control-attributes"/>
    </input>
  </xsl:template>

  <xsl:template name="control-attributes">
    <xsl:copy-of select="@id | @name"/>
    <xsl:call-template name="described"/>
    <xsl:if test="@default and @control != 'select'">
      <xsl:attribute name="placeholder"><xsl:value-of select="@default"/></xsl:attribute>
    </xsl:if>
    <xsl:if test="@check or @refreshes"><xsl:attribute name="data-refreshes"/></xsl:if>
    <xsl:if test="@check"><xsl:attribute name="data-checked"/></xsl:if>
    <xsl:if test="@id = /screen/form/@focus"><xsl:attribute name="autofocus">autofocus</xsl:attribute></xsl:if>
  </xsl:template>

  <xsl:template name="described">
    <xsl:attribute name="aria-describedby"><xsl:value-of select="concat(@id, '-notes')"/></xsl:attribute>
    <xsl:if test="@required"><xsl:attribute name="aria-required">true</xsl:attribute></xsl:if>
    <xsl:if test="fault"><xsl:attribute name="aria-invalid">true</xsl:attribute></xsl:if>
  </xsl:template>

  <!-- With the script, leaving the field does what this button does. -->
  <xsl:template match="field" mode="refresh">
    <button class="button small no-js" name="m:refresh" value="" formaction="{/screen/post/@action}#{@id}">
      <xsl:text>Look up</xsl:text><span class="visually-hidden"><xsl:value-of select="concat(' ', @label)"/></span>
    </button>
  </xsl:template>
</xsl:stylesheet>
