<?xml version="1.0" encoding="UTF-8"?>
<!-- Part of form.xsl: what can only be read, and where it comes from. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">

  <xsl:template match="field[@readonly]" mode="form" priority="1">
    <dl class="field shown">
      <xsl:if test="@control = 'textarea' or @control = 'xml'">
        <xsl:attribute name="class">field shown full</xsl:attribute>
      </xsl:if>
      <dt><xsl:value-of select="@label"/></dt>
      <dd id="{@id}"><xsl:apply-templates select="." mode="value"/><xsl:apply-templates select="fault" mode="form"/></dd>
    </dl>
  </xsl:template>

  <xsl:template match="field" mode="value">
    <xsl:choose>
      <xsl:when test="not(string(@text))"><span class="muted">None</span></xsl:when>
      <xsl:when test="@control = 'xml'"><pre><xsl:value-of select="@text"/></pre></xsl:when>
      <xsl:otherwise><span class="verbatim"><xsl:value-of select="@text"/></span></xsl:otherwise>
    </xsl:choose>
    <xsl:apply-templates select="found[item]" mode="form"/>
  </xsl:template>

  <xsl:template match="list[@readonly and not(row)]" mode="form" priority="2">
    <dl class="field shown">
      <dt><xsl:value-of select="@label"/></dt>
      <dd id="{@id}" class="muted">None</dd>
    </dl>
  </xsl:template>

  <xsl:template match="list[@readonly and @table]" mode="form" priority="1">
    <div class="shown-rows full" id="{@id}">
      <xsl:if test="../*[@id][2]"><h3><xsl:value-of select="@label"/></h3></xsl:if>
      <table class="table">
        <thead>
          <tr><xsl:for-each select="row[1]/group/field"><th scope="col"><xsl:value-of select="@label"/></th></xsl:for-each></tr>
        </thead>
        <tbody>
          <xsl:for-each select="row/group">
            <tr>
              <xsl:for-each select="field">
                <td data-label="{@label}"><xsl:apply-templates select="." mode="value"/></td>
              </xsl:for-each>
            </tr>
          </xsl:for-each>
        </tbody>
      </table>
    </div>
  </xsl:template>

  <xsl:template match="choice[@readonly]" mode="form">
    <xsl:apply-templates select="branch[@selected]/*[@id]" mode="form"/>
  </xsl:template>

  <xsl:template match="copy" mode="form">
    <p class="origin">
      <xsl:call-template name="icon"><xsl:with-param name="name" select="'refresh'"/></xsl:call-template>
      <span>
        <xsl:apply-templates select="." mode="reading"/>
        <xsl:apply-templates select="self::*[@writable]" mode="writing"/>
      </span>
    </p>
  </xsl:template>

  <xsl:template match="copy" mode="reading">
    <xsl:variable name="place">
      <strong><xsl:value-of select="@collection"/></strong>
      <xsl:if test="@source"> in <strong><xsl:value-of select="@source"/></strong></xsl:if>
    </xsl:variable>
    <xsl:choose>
      <xsl:when test="@new">A new record for <xsl:copy-of select="$place"/>.</xsl:when>
      <xsl:when test="@refresh = 'refresh'">Read from <xsl:copy-of select="$place"/> when you opened this form.</xsl:when>
      <xsl:otherwise>
        <xsl:text>Copied from </xsl:text><xsl:copy-of select="$place"/>
        <xsl:for-each select="@pulled | @pushed[not(../@pulled)]">
          <xsl:text> </xsl:text>
          <xsl:call-template name="time"><xsl:with-param name="at" select="."/></xsl:call-template>
        </xsl:for-each>
        <xsl:if test="@refresh = 'refreshOnDemand'">, and read again only when the workflow asks.</xsl:if>
        <xsl:if test="@refresh = 'doNotRefresh'">. Later changes there do not show here.</xsl:if>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="copy" mode="writing">
    <xsl:choose>
      <xsl:when test="@push = 'immediatePush'"> Your changes are saved there when you submit.</xsl:when>
      <xsl:when test="@push = 'pushOnDemand'"> The workflow decides when your changes are saved there.</xsl:when>
      <xsl:otherwise> Your changes stay in this workflow.</xsl:otherwise>
    </xsl:choose>
  </xsl:template>
</xsl:stylesheet>
