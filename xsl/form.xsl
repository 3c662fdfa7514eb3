<?xml version="1.0" encoding="UTF-8"?>
<!-- A start form or an activity's form. docs/forms.md describes the input, and the modes that an app may override. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="layout.xsl"/>
  <xsl:include href="form-controls.xsl"/>
  <xsl:include href="form-files.xsl"/>
  <xsl:include href="form-groups.xsl"/>
  <xsl:include href="form-notices.xsl"/>
  <xsl:include href="form-values.xsl"/>

  <xsl:template match="screen" mode="width">medium</xsl:template>

  <xsl:template match="screen" mode="head">
    <xsl:call-template name="stylesheet"><xsl:with-param name="name" select="'form.css'"/></xsl:call-template>
    <xsl:call-template name="script"><xsl:with-param name="name" select="'form.js'"/></xsl:call-template>
  </xsl:template>

  <xsl:template match="screen[@agent and start]" mode="crumbs"><a href="/workflows">Workflows</a></xsl:template>

  <xsl:template match="screen[@agent and activity]" mode="crumbs">
    <a href="/worklist">Worklist</a>
    <a href="{activity/@workflow-href}"><xsl:value-of select="activity/@workflow"/></a>
  </xsl:template>

  <xsl:template match="screen[activity]" mode="lead">
    <xsl:value-of select="activity/@subject"/>
    <xsl:if test="activity/@due">
      <xsl:if test="activity/@subject"> · </xsl:if>
      <xsl:text>Due </xsl:text>
      <xsl:call-template name="time"><xsl:with-param name="at" select="activity/@due"/></xsl:call-template>
    </xsl:if>
  </xsl:template>

  <!-- These buttons post the form, so that it comes back with its entries. -->
  <xsl:template match="screen[@agent and activity[@shared or @claimed]]" mode="actions">
    <xsl:call-template name="default-button"/>
    <xsl:choose>
      <xsl:when test="activity/@claimed">
        <span class="badge info">Claimed by you</span>
        <button class="button small" form="entries" name="m:release" value="">Release</button>
      </xsl:when>
      <xsl:otherwise><button class="button small" form="entries" name="m:claim" value="">Claim</button></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- Enter presses a form's first button, which must not be one that claims, or removes a row. -->
  <xsl:template name="default-button">
    <button class="visually-hidden" form="entries" tabindex="-1" aria-hidden="true"/>
  </xsl:template>

  <xsl:template match="screen" mode="content">
    <xsl:apply-templates select="." mode="notices"/>
    <form class="form stack" id="entries" method="post" action="{post/@action}" accept-charset="UTF-8" novalidate="novalidate">
      <xsl:if test="form//field[@control = 'file' and not(@readonly)]">
        <xsl:attribute name="enctype">multipart/form-data</xsl:attribute>
      </xsl:if>
      <xsl:call-template name="default-button"/>
      <xsl:for-each select="post/hidden"><input type="hidden" name="{@name}" value="{@value}"/></xsl:for-each>
      <xsl:apply-templates select="form" mode="body"/>
      <div class="actions">
        <xsl:apply-templates select="form" mode="buttons"/>
        <xsl:if test="@agent"><a class="button quiet" href="/worklist">Cancel</a></xsl:if>
      </div>
      <xsl:apply-templates select="form/options[option[$longest-select + 1]]" mode="datalist"/>
      <p class="visually-hidden" role="status" data-announcer=""/>
    </form>
  </xsl:template>

  <!-- A card for each document, and one for the variables. -->
  <xsl:template match="form" mode="body">
    <xsl:apply-templates select="group" mode="card"/>
    <xsl:variable name="loose">
      <xsl:call-template name="members"><xsl:with-param name="nodes" select="field | list | choice | conflict"/></xsl:call-template>
    </xsl:variable>
    <xsl:choose>
      <xsl:when test="normalize-space($loose)"><div class="card stack"><xsl:copy-of select="$loose"/></div></xsl:when>
      <xsl:when test="not(group | field)"><p class="card muted">There is nothing to fill in here.</p></xsl:when>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="form" mode="buttons">
    <button class="button primary">
      <xsl:choose>
        <xsl:when test="../start and /screen/@agent">Start</xsl:when>
        <xsl:when test="../start">Send</xsl:when>
        <xsl:when test=".//*[self::field or self::list][not(@readonly)]">Submit</xsl:when>
        <xsl:otherwise>Mark as done</xsl:otherwise>
      </xsl:choose>
    </button>
  </xsl:template>

  <xsl:template match="group" mode="card">
    <section class="card stack" id="{@id}" aria-labelledby="{@id}-title">
      <header>
        <h2 id="{@id}-title"><xsl:value-of select="@label"/></h2>
        <xsl:apply-templates select="help[not(../@readonly)] | fault" mode="form"/>
      </header>
      <!-- The facts come first, so that they leave no gaps between the controls. -->
      <xsl:call-template name="members"><xsl:with-param name="nodes" select="field[@readonly]"/></xsl:call-template>
      <xsl:call-template name="members">
        <xsl:with-param name="nodes" select="field[not(@readonly)] | group | list | choice | conflict"/>
      </xsl:call-template>
      <!-- The names of sources and collections are not for guests. -->
      <xsl:apply-templates select="/screen[@agent]/copy[@document = current()/@name]" mode="form"/>
    </section>
  </xsl:template>
</xsl:stylesheet>
