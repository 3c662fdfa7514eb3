<?xml version="1.0" encoding="UTF-8"?>
<!-- Part of form.xsl: what holds fields together. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">

  <xsl:template name="members">
    <xsl:param name="nodes" select="field | group | list | choice | conflict"/>
    <xsl:if test="$nodes"><div class="fields"><xsl:apply-templates select="$nodes" mode="form"/></div></xsl:if>
  </xsl:template>

  <xsl:template match="group" mode="form">
    <fieldset class="group stack" id="{@id}">
      <legend><xsl:value-of select="@label"/></legend>
      <xsl:apply-templates select="help[not(../@readonly)] | fault" mode="form"/>
      <xsl:call-template name="members"/>
    </fieldset>
  </xsl:template>

  <xsl:template match="list" mode="form">
    <div class="list full" id="{@id}" role="group" aria-label="{@label}" data-list="{@name}">
      <xsl:if test="@single"><xsl:attribute name="data-single"/></xsl:if>
      <xsl:if test="@required"><xsl:attribute name="data-required"/></xsl:if>
      <xsl:if test="not(@readonly)"><input type="hidden" name="{@rows-name}" value="{@rows}"/></xsl:if>
      <xsl:if test="@table and ../*[@id][2]"><h3><xsl:value-of select="@label"/></h3></xsl:if>
      <xsl:apply-templates select="help | fault" mode="form"/>
      <div class="rows">
        <xsl:if test="@table"><xsl:attribute name="class">rows tabular</xsl:attribute></xsl:if>
        <xsl:apply-templates select="row" mode="form"/>
      </div>
      <xsl:for-each select="blank">
        <template data-next="{@next}"><xsl:apply-templates select="row" mode="form"/></template>
      </xsl:for-each>
      <xsl:if test="not(@readonly)">
        <button class="button small" name="m:add" value="{@name}">
          <xsl:if test="not(@add)"><xsl:attribute name="hidden">hidden</xsl:attribute></xsl:if>
          <xsl:call-template name="icon"><xsl:with-param name="name" select="'plus'"/></xsl:call-template>
          <xsl:text>Add </xsl:text><xsl:call-template name="in-sentence"/>
        </button>
      </xsl:if>
    </div>
  </xsl:template>

  <xsl:template match="row" mode="form">
    <div class="row">
      <xsl:apply-templates select="*" mode="form"/>
      <xsl:if test="not(ancestor::list[1]/@readonly)">
        <button class="button quiet" name="m:remove" value="{*/@name}" aria-label="Remove {*/@label}"
                formaction="{/screen/post/@action}#{ancestor::list[1]/@id}">
          <xsl:if test="not(@remove or parent::blank)"><xsl:attribute name="disabled">disabled</xsl:attribute></xsl:if>
          <xsl:call-template name="icon"><xsl:with-param name="name" select="'x'"/></xsl:call-template>
          <span>Remove</span>
        </button>
      </xsl:if>
    </div>
  </xsl:template>

  <!-- "Order line" becomes "order line", and "VAT rate" stays. -->
  <xsl:template name="in-sentence">
    <xsl:variable name="capitals" select="'ABCDEFGHIJKLMNOPQRSTUVWXYZ'"/>
    <xsl:choose>
      <xsl:when test="contains($capitals, substring(@label, 2, 1))"><xsl:value-of select="@label"/></xsl:when>
      <xsl:otherwise>
        <xsl:value-of select="translate(substring(@label, 1, 1), $capitals, 'abcdefghijklmnopqrstuvwxyz')"/>
        <xsl:value-of select="substring(@label, 2)"/>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- form.css shows only the fields of the branch that is selected. -->
  <xsl:template match="choice" mode="form">
    <fieldset class="field full">
      <legend><xsl:apply-templates select="." mode="label"/></legend>
      <xsl:apply-templates select="help | fault" mode="form"/>
      <xsl:for-each select="branch">
        <div class="branch">
          <label class="choice"><xsl:call-template name="alternative"/><xsl:value-of select="@label"/></label>
          <xsl:call-template name="members"/>
        </div>
      </xsl:for-each>
    </fieldset>
  </xsl:template>

  <!-- The radio button of a branch, or of one side of a conflict. -->
  <xsl:template name="alternative">
    <input type="radio" name="{../@name}" value="{@value}">
      <xsl:if test="position() = 1"><xsl:copy-of select="../@id"/></xsl:if>
      <xsl:if test="@selected"><xsl:attribute name="checked">checked</xsl:attribute></xsl:if>
    </input>
  </xsl:template>

  <xsl:template match="conflict[@name]" mode="form">
    <fieldset class="conflict full">
      <legend>Somebody else has changed “<xsl:value-of select="@label"/>” too. Which do you want to keep?</legend>
      <xsl:for-each select="mine | theirs">
        <div class="side">
          <label class="choice">
            <xsl:call-template name="alternative"/>
            <xsl:if test="self::mine">Keep mine</xsl:if>
            <xsl:if test="self::theirs">Keep theirs</xsl:if>
          </label>
          <xsl:apply-templates select="." mode="side"/>
        </div>
      </xsl:for-each>
    </fieldset>
  </xsl:template>

  <xsl:template match="conflict[mine and not(@name)]" mode="form">
    <div class="conflict full" id="{@id}">
      <div class="side">
        <p class="small">Somebody else has emptied “<xsl:value-of select="@label"/>” too. Submit again to leave it empty.</p>
      </div>
    </div>
  </xsl:template>

  <xsl:template match="conflict" mode="form">
    <div class="conflict full" id="{@id}">
      <div class="side">
        <p class="small">Somebody else has changed “<xsl:value-of select="@label"/>” to:</p>
        <xsl:apply-templates select="theirs" mode="side"/>
      </div>
    </div>
  </xsl:template>

  <xsl:template match="mine | theirs" mode="side">
    <div class="side-value">
      <xsl:choose>
        <xsl:when test="not(*)"><span class="muted">Empty</span></xsl:when>
        <xsl:when test="field and not(*[2])"><xsl:apply-templates select="field" mode="value"/></xsl:when>
        <xsl:otherwise><xsl:call-template name="members"/></xsl:otherwise>
      </xsl:choose>
    </div>
  </xsl:template>
</xsl:stylesheet>
